"""The app's navigation. Start it with `fstc app` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from pages.parts import feedback, navigation, session
from pages.parts.labeller.route import ROUTE


def main() -> None:
    logo = str(navigation.ASSETS / "logo.svg")
    st.set_page_config(page_icon=logo, layout="wide")
    st.logo(logo)
    st.html("<style>.stMainBlockContainer {padding-top: 3rem}</style>")
    page = st.navigation([navigation.page(title) for title in navigation.ICONS])
    with feedback.errors_shown():
        session.project_picker()
        feedback.show_notice()
        page.run()


# Streamlit checks the Host header of its WebSocket only.
app = st.App(
    main,
    routes=[ROUTE],
    middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "127.0.0.1"])],
)
