import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest


@pytest.fixture
def fstc(tmp_path):
    """The command of a wheel in an environment of its own, which borrows only our dependencies."""
    venv.create(home := tmp_path / "env")
    places = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    python = Path(places["scripts"]) / Path(sys.executable).name
    checkout = Path(__file__).parents[2]
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.check_call(build, cwd=checkout)
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-deps"]
    subprocess.check_call([*pip, *tmp_path.glob("*.whl")])
    # A folder named in a .pth file has its own .pth files ignored, the checkout's among them.
    (Path(places["purelib"]) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    where = [python, "-c", "import fstc_core; print(fstc_core.__file__)"]
    assert subprocess.check_output(where, cwd=tmp_path, text=True).startswith(str(home))
    return [python.with_name("fstc")]


def test_the_installed_app_trains_outside_the_checkout(person, tiny_model):
    person.press("Open the sample")
    person.use_model(tiny_model())
    person.go("Train")
    person.press("Train")
    person.sees("Measured on")
    assert len(person.wait_for_points("loss", more_than=9)) == 10
