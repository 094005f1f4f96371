"""The plain Pillow script that pictures are compared with. Each line of input names one job."""

import io
import json
import sys

from PIL import Image, ImageCms, ImageOps

from chirrup.media.child import blurhash

SIZES = ((2016, 2016), (1024, 1024), (400, 400))

for line in sys.stdin:
    order = json.loads(line)
    image = Image.open(order["source"])
    if "--draft" in sys.argv:  # the tuned variant, which decodes at half size as Chirrup does
        image.draft("RGB", (image.width // 2, image.height // 2))
    ImageOps.exif_transpose(image, in_place=True)
    profile = image.info.get("icc_profile")
    for number, size in enumerate(SIZES):
        image.thumbnail(size, Image.Resampling.LANCZOS)
        if profile and not number:
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb)
        image.save(f"{order['folder']}/{number}.jpg", quality=85)
    text = blurhash.encode(image.resize((blurhash.SIDE, blurhash.SIDE)).tobytes())
    print(json.dumps({"result": text}), flush=True)
