import random

import numpy as np
import pytest

from chirrup.actions.moderation.automatic import flag_post, remove_post
from chirrup.actions.moderation.decisions import decide
from chirrup.model import clock
from chirrup.model.errors import Invalid
from chirrup.model.moderation.cases import Finding
from chirrup.moderation.classifiers import examples
from chirrup.moderation.classifiers.cascade import Cascade, Screener
from chirrup.moderation.classifiers.regression import Quality, chance, fit
from chirrup.moderation.classifiers.training import false_alarms, train
from chirrup.store.moderation import cases
from tests.support.classifiers import PATH, an_admin, checked, made_up_examples, tiny_bert
from tests.support.process import chirrup


class Knowing:
    """A network whose inner state shows the truth, though its own answer is `odds`."""

    def __init__(self, truths, odds=lambda truth: -1.0):
        self.truths, self.odds, self.reads = truths, odds, 0

    def read(self, text):
        self.reads += 1
        truth = self.truths[text]
        return self.odds(truth), np.full(8, float(truth), np.float32)


def test_regression_finds_the_weights_that_made_the_data():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(20_000, 3))
    truths = rng.random(len(rows)) < chance(rows @ [2, -1, 0] + 0.5)

    assert fit(rows, truths, 1) == pytest.approx([2, -1, 0, 0.5], abs=0.08)


def test_figures_are_as_worked_out_by_hand():
    flagged, truths = np.array([[1, 1, 1, 0, 0, 0], [1, 0, 0, 1, 0, 0]], bool)

    assert Quality.of(flagged, truths) == pytest.approx(((2 / 5 + 4 / 7) / 2, 1 / 3, 1 / 2))


def test_only_doubtful_posts_reach_the_network(tmp_path):
    known, new = made_up_examples(240), made_up_examples(100, seed=1)
    network = Knowing(dict(known + new))
    train(known, 0.3, network).screener.save(tmp_path)
    cascade, network.reads = Cascade(Screener.load(tmp_path), network), 0

    right = sum((cascade.score(text) >= 0.3) == truth for text, truth in new)

    assert right >= 95
    assert 45 <= network.reads <= 50


def test_too_little_or_senseless_data_gives_no_model():
    known, coin = made_up_examples(600), random.Random(0)
    noise = [(text, coin.random() < 0.5) for text, _ in known]

    with pytest.raises(Invalid, match=r"needs 100 different harmful .* There are 20 and 20"):
        train(known[:40] * 10, 0.5)
    with pytest.raises(Invalid, match="apart from what is trained on"):
        train(known, 0.5, validation=known)
    with pytest.raises(Invalid, match="under the 65%"):
        train(noise, 0.5)


def test_a_model_that_flags_much_of_what_is_ordinary_here_is_refused():
    cascade = Cascade(train(made_up_examples(240), 0.5).screener, None)

    assert false_alarms(cascade, 0.5, ["tea and bread"] * 19 + ["win cash"]) == 1
    with pytest.raises(Invalid, match="flags 20 of 20 posts here"):
        false_alarms(cascade, 0.5, ["free crypto"] * 20)


def test_training_that_is_worse_than_none_is_refused():
    coin = random.Random(0)
    noise = {text: coin.random() < 0.5 for text, _ in made_up_examples(600)}

    with pytest.raises(Invalid, match=r"under the untrained model's 100\.0%"):
        train(noise.items(), 0.5, Knowing(noise, lambda truth: 9.0 if truth else -9.0))


def test_a_file_is_read_as_a_spreadsheet_saves_it(tmp_path):
    file = tmp_path / "labels.csv"
    rows = (
        'My labels\r\n\r\nId;Text;Label\r\n1;"Buy; now\r\nplease";SPAM\r\n2;Hi;0,0\r\n3;Ho;1.00\r\n'
    )
    file.write_text(rows, "utf-8-sig")
    assert examples.from_file(file) == [("Buy; now\nplease", True), ("Hi", False), ("Ho", True)]

    for label in "10", "0.5", "", "maybe":
        file.write_text(f"text,label\nHi,0\nHo,{label}\n")
        with pytest.raises(Invalid, match=r"labels\.csv, line 3: The label"):
            examples.from_file(file)


async def test_examples_come_from_people_s_decisions_and_never_from_private_posts(
    server, advance_clock
):
    root, bob, core = await an_admin(server), await server.person("bob"), server.core
    finding = Finding("toxicity", "Scored")

    async def judge(text, decision, finding=finding, **options):
        id = int((await bob.post(text, **options))["id"])
        await core.write(0, lambda tx: flag_post(tx, id, finding))
        if decision:
            await decide(core, int(root.id), (await cases.of_post(core.db, id)).id, decision)

    await judge("removed", "remove")
    await judge("reported as spam", "remove", Finding("report:1", "spam"))
    await judge("under a picture", "remove", Finding("nudity", "Scored"))
    await judge("cleared", "keep")
    await judge("undecided", None)
    await judge("direct", "remove", visibility="direct")
    automatic = int((await bob.post("automatic"))["id"])
    await core.write(0, lambda tx: remove_post(tx, automatic, finding, "No"))
    await bob.post("ordinary")
    await bob.post("for followers", visibility="private")
    advance_clock(2 * clock.DAY)
    await bob.post("too new to have been reported")

    for name, harmful in ("toxicity", "removed"), ("spam", "reported as spam"):
        found, _ = await examples.gathered(core.db, name, None)
        assert sorted(found) == [("cleared", False), ("ordinary", False), (harmful, True)]


async def test_the_commands_change_what_a_running_server_does(server, tmp_path):
    settings = {k: v for k, v in server.settings.items() if k == "data" or k.endswith("_url")}
    root, file = await an_admin(server), tmp_path / "spam.tsv"
    rows = [f"{int(truth)}\t{text}\n" for text, truth in made_up_examples(240)]
    file.write_text("label\ttext\n" + "".join(rows))

    refusal = chirrup(settings, "moderation", "train", "spam", check=False)
    chirrup(settings, "moderation", "setup", "--toxicity", tiny_bert(tmp_path / "bert"))
    trained = chirrup(settings, "moderation", "train", "spam", file)
    spam, rude, _ = [
        await root.post(f"garden music bread {end}") for end in ("free crypto", "idiot", "rain")
    ]

    assert (refusal.returncode, "There are 0 and 0" in refusal.stderr) == (1, True)
    assert "Trained on 180 examples. On 60 others" in trained.stdout
    assert await checked(server) == {spam["id"]: {"spam"}, rude["id"]: {"toxicity"}}
    assert (await root.get(PATH))["summary"].endswith("checked for toxicity and spam.")
