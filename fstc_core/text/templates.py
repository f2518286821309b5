"""The templates that come with fstc."""

from dataclasses import dataclass

from fstc_core.task import MASK, WORDS, Template


@dataclass(frozen=True)
class Family:
    """Templates for one kind of task. The first `contenders` enter the automatic choice."""

    name: str
    templates: tuple[Template, ...]
    contenders: int
    augmenting: tuple[Template, ...]


def _templates(*patterns: str) -> tuple[Template, ...]:
    return tuple(map(Template, patterns))


# Asks what a text's subject is rather than what it is about: a singer, not music.
KIND_OF_THING = Template("{text} So it is a {mask}.")

FAMILIES = (
    Family(
        "Topics",
        _templates(
            "A {mask} news: {text}",
            "[ Category : {mask} ] {text}",
            "[ Topic : {mask} ] {text}",
            "{text} This topic is about {mask}.",
            KIND_OF_THING.pattern,
        ),
        contenders=2,
        augmenting=_templates(
            "News about {words} and {mask}. {text}",
            "{text} This outlines {words} in {mask}.",
            "Regarding the {words} {mask}. {text}",
            "{text} It covers {words} and {mask}.",
        ),
    ),
    Family(
        "Sentiment",
        _templates(
            "{text} In summary, it was {mask}.",
            "{text} All in all, it was {mask}.",
            "It was {mask}. {text}",
            "Just {mask}! {text}",
        ),
        contenders=1,
        augmenting=_templates(
            "It was {words} and {mask}. {text}",
            "{text} It was {words} and {mask}.",
            "Just {words} and {mask}! {text}",
            "{text} In a word: {words}, {mask}.",
        ),
    ),
    Family(
        "Intent",
        _templates(
            "{text} This message is about {mask}.",
            "{text} The answer is a {mask}.",
            "{text} This is a question about {mask}.",
            "{text} I need help with {mask}.",
        ),
        contenders=2,
        augmenting=_templates(
            "A request about {words} and {mask}: {text}",
            "{text} I am asking about {words} and {mask}.",
            "Subject: {words}, {mask}. {text}",
            "{text} It concerns {words} and {mask}.",
        ),
    ),
)

CONTENDERS = tuple(
    template for family in FAMILIES for template in family.templates[: family.contenders]
)


def augmenting_templates(template: Template) -> tuple[Template, ...]:
    """Those of the template's family. A person's own is varied as it is, in whatever language."""
    for family in FAMILIES:
        if template in family.templates:
            return family.augmenting
    own = template.pattern
    return _templates(own.replace(MASK, f"{WORDS}, {MASK}"), f"{WORDS}. {own}", f"{own} {WORDS}.")
