"""The labelled pairs that a few-shot prompt shows."""

from itertools import zip_longest
from random import Random

from indexer.errors import SetupError
from indexer.plurals import counted
from matchers.judges.base import Pair
from matchers.judges.settings import JudgeSettings

Example = tuple[Pair, bool]

# All invented. The non-matches are the kinds that a stream brings, and not unrelated pairs.
BUNDLED: list[Example] = [
    (Pair(post, factcheck), match)
    for post, factcheck, match in [
        (
            "unreal, the harbour bridge in Velmar just came down in the storm. video going round now",
            "Did the Velmar Harbour Bridge Collapse? A video shows the bridge collapsing during a storm.",
            True,
        ),
        (
            "Governor Tarrow wants to close every rural library by June",
            "Did Governor Tarrow Buy a Yacht With Relief Funds? The governor spent flood relief money on a yacht.",
            False,
        ),
        (
            "Honestly electric buses are so much nicer to ride than the old ones",
            "Do Electric Buses Explode in Frost? Electric bus batteries explode in freezing weather.",
            False,
        ),
        (
            "They are giving 500 to every pensioner who texts back their bank details, tell your gran",
            "Is the Pension Office Paying a Bonus by Text? Pensioners get 450 for replying with their bank details.",
            True,
        ),
        (
            "No, onions in your socks do not draw out the flu. Please stop sending me this",
            "Can Onions Cure the Flu? Sleeping with sliced onion in your socks cures influenza.",
            True,
        ),
        (
            "A tiger got out of the Dunmere zoo this morning, schools are shut",
            "Did Wolves Escape From a Zoo in Askerby? A pack of wolves escaped from the Askerby zoo in 2016.",
            False,
        ),
        (
            "so from next year you need a licence to grow tomatoes in your own garden. what a country",
            "Will Home Gardeners Need a Permit? A new law requires a permit to grow vegetables at home.",
            True,
        ),
        (
            "Lovely weekend in Velmar, the fish market is worth the trip alone",
            "Is Velmar's Tap Water Poisoned? Officials hid a mercury leak into the city's water supply.",
            False,
        ),
        (
            "The council spends more on its own lunches than on road repairs",
            "Was This Shark Photographed in a Flooded Car Park? A photo shows a shark swimming between parked cars.",
            False,
        ),
        (
            "Singer Mara Quill left her whole fortune to her parrot lol",
            "Did Mara Quill Leave Millions to a Pet? The late singer's will names her parrot as sole heir.",
            True,
        ),
    ]
]


def choose_examples(settings: JudgeSettings) -> list[Example]:
    """As many as the settings ask for: half matches where there are enough, in a mixed order that never changes."""
    if settings.judge_shots == 0 or not (settings.judge_shots or settings.judge_examples):
        return []
    examples = BUNDLED
    if settings.judge_examples:
        from matchers.judges.pair_files import read_examples

        examples = read_examples(settings.judge_examples)
    shots = settings.judge_shots or min(len(examples), len(BUNDLED))
    if shots > len(examples):
        held = counted(len(examples), "example")
        raise SetupError(f"judge_shots is {shots}, with only {held}: add some by judge_examples.")
    by_label = ([example for example in examples if example[1] is label] for label in (True, False))
    chosen = [example for both in zip_longest(*by_label) for example in both if example][:shots]
    Random(3).shuffle(chosen)
    return chosen
