"""`make test-models`: on models downloaded from Hugging Face, so `make test` leaves these out.

The expected scores are those of Transformers 5.27 on PyTorch 2.13, in float32. The margins are
for int8.
"""

import pytest
from PIL import Image, ImageDraw

from chirrup.actions.moderation.scoring import scores_of_texts
from chirrup.store.moderation import cases
from tests.support.classifiers import checked, set_up
from tests.support.media import encoded, picture, upload
from tests.support.process import chirrup

TOXIC_BERT = {
    "What a lovely morning for a walk.": 0.0016,
    "You are a worthless idiot.": 0.9887,
    "That was a dumb ending to a good film.": 0.2284,
    "Oh, shut up.": 0.9133,
    "Café naïve 你好 😀": 0.0010,
    "a" * 300: 0.0052,
}


async def test_the_default_toxicity_model_scores_as_its_reference_does(server):
    data = server.core.settings.data
    chirrup({"data": data}, "moderation", "setup", "--toxicity", "default")
    bob = await server.person("bob")
    ids = [(await bob.post(text))["id"] for text in TOXIC_BERT]

    scores = await scores_of_texts(server.core, list(TOXIC_BERT))

    assert scores["toxicity"] == pytest.approx(list(TOXIC_BERT.values()), abs=0.05)
    assert await checked(server) == {ids[1]: {"toxicity"}, ids[3]: {"toxicity"}}


async def test_a_vit_finds_its_subject_in_an_upload(server):
    """The default nudity model is a ViT of this size. This one's subject can be drawn here."""
    await set_up(server, "nudity", "google/vit-base-patch16-224", labels=["tennis ball"])
    ball = Image.new("RGB", (448, 300), (40, 120, 40))
    pen = ImageDraw.Draw(ball)
    pen.ellipse((150, 50, 330, 230), (220, 240, 60))
    pen.arc((90, 50, 220, 230), -60, 60, "white", 6)
    ann = await server.person("ann")
    ids = [
        (await ann.post(media_ids=[(await upload(ann, file))["id"]]))["id"]
        for file in (encoded(ball, "PNG"), picture())
    ]

    assert await checked(server) == {ids[0]: {"nudity"}}
    [flag] = await cases.flags_of(
        server.core.db, [await cases.of_post(server.core.db, int(ids[0]))]
    )
    assert float(flag.reason.split()[1]) == pytest.approx(0.642, abs=0.1)
