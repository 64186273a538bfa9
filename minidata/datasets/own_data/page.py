"""One HTML page on a model and its test. It holds no script, and loads nothing."""

import base64
import html
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from minidata.datasets.own_data.shards import Shards
from minidata.datasets.own_data.training import columns
from minidata.datasets.trainer import Classifier
from minidata.errors import UsageError
from minidata.io.atomic import replacing

MAX_SHOWN = 6  # Of the wrong answers, and of the right ones.
MARK = '<meta name="generator" content="minidata">'


@dataclass(frozen=True, repr=False)
class Page:
    """A whole HTML document. A notebook shows it in a frame."""

    text: str
    summary: str

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page. It replaces an earlier page, but never any other file."""
        file = Path(path).expanduser()
        try:
            if file.exists() and MARK.encode() not in file.read_bytes()[:500]:
                raise UsageError(f"{file} exists, and is no page of minidata's. Use another name.")
            with replacing(file) as draft:
                draft.write(self.text.encode())
        except OSError as error:
            raise UsageError(f"Cannot write {file}: {error.strerror}.") from None

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="{html.escape(self.summary)}" sandbox srcdoc="{html.escape(self.text)}"'
            ' style="width:100%;height:560px;border:1px solid #888;box-sizing:border-box"></iframe>'
        )


def report(
    shards: Shards, model: Classifier, batches: Iterable[Any], title: str = "", about: str = ""
) -> Page:
    """Test a model on batches that hold each test example once, and describe the result."""
    examples, labels = shards.examples, shards.labels
    guesses = _guesses(shards, model, batches)
    pairs = Counter((examples.labels[row], guess) for row, guess in guesses.items())
    right = sum(pairs[label, label] for label in labels)
    training = Counter(examples.labels[row] for row in np.flatnonzero(~examples.is_test))
    commonest = max(labels, key=training.__getitem__)
    by_guessing = sum(pairs[commonest, label] for label in labels)
    summary = (
        f"The model is right on {right:,} of {len(guesses):,} test examples. "
        f"If it always answered “{commonest}”, it would be right on {by_guessing:,}."
    )
    shown: dict[bool, list[dict[str, str]]] = {False: [], True: []}
    for row in np.random.RandomState(0).permutation(sorted(guesses)).tolist():
        if len(cases := shown[guesses[row] == examples.labels[row]]) < MAX_SHOWN:
            png = base64.b64encode(examples.thumbnails[row]) if examples.thumbnails else b""
            case = {"caption": examples.captions[row], "png": png.decode()}
            cases.append(case | {"label": examples.labels[row], "guess": guesses[row]})
    template = (Path(__file__).parent / "page.html").read_text(encoding="utf-8")
    text = jinja2.Template(template, autoescape=True, trim_blocks=True).render(
        title=title or f"A model of {shards.name}",
        about=about,
        summary=summary,
        bars={
            "The model": right / len(guesses),
            "Always the same answer": by_guessing / len(guesses),
        },
        tested=len(guesses),
        shards=shards,
        training=training,
        pairs=pairs,
        shown={"Some wrong answers": shown[False], "Some right answers": shown[True]},
        steps=len(model.losses),
    )
    return Page(text, summary)


def _guesses(shards: Shards, model: Classifier, batches: Iterable[Any]) -> dict[int, str]:
    """Return the model's answer for each test example, by its id."""
    is_test, guesses = shards.examples.is_test, dict[int, str]()
    for ids, inputs, _ in columns(batches):
        best = model.scores(inputs)[:, : len(shards.labels)].argmax(axis=1)
        for row, place in zip(ids.tolist(), best.tolist(), strict=True):
            if not is_test[row]:
                raise UsageError("A training example came in the test. Read `shards.test`.")
            if row in guesses:
                raise UsageError("A test example came twice. Test batches must not repeat.")
            guesses[row] = shards.labels[place]
    if len(guesses) < is_test.sum():
        raise UsageError(f"Only {len(guesses):,} of the {is_test.sum():,} test examples came.")
    return guesses
