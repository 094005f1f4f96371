"""Photos against Pillow, video by the second, and home while a video is converted.

`python -m bench.media` runs the first two alone, and needs no network of accounts.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import av
import httpx
import numpy as np
import psutil
import pyvips

from bench.load import drive
from bench.processes import ROOT, Target, environment
from bench.report import print_heading, print_row
from bench.session import HOME
from chirrup.backends.children import MALLOC_SETTINGS, MEMORY_BYTES

_CHIRRUP = ("chirrup.media.child", "0", str(MEMORY_BYTES))
_PHOTO_PROGRAMS = {
    "Chirrup": _CHIRRUP,
    "Plain Pillow": ("bench.pillow_pictures",),
    "Pillow with draft()": ("bench.pillow_pictures", "--draft"),
}
_ROUNDS = 7
_CLIP_SECONDS = 4
_HDR = {"pix_fmt": "yuv420p10le", "color_trc": 18, "color_primaries": 9, "colorspace": 9}
_CLIPS = {
    "1080p H.264, remuxed": ("mov", "libx264", "aac", (1920, 1080), {}),
    "720p VP8": ("webm", "libvpx", "libopus", (1280, 720), {}),
    "1080p HEVC": ("mov", "libx265", "aac", (1920, 1080), {}),
    "1080p HEVC in HDR": ("mov", "libx265", "aac", (1920, 1080), _HDR),
}
_HASTY = {
    "libx264": {"preset": "ultrafast"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none"},
    "libvpx": {"deadline": "realtime", "cpu-used": "8"},
}


class _Program:
    """A process that is given one order after another, as the server's children are."""

    def __init__(self, module, *arguments):
        self._process = subprocess.Popen(
            [sys.executable, "-m", module, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=ROOT,
            env=environment({}) | (MALLOC_SETTINGS if module == _CHIRRUP[0] else {}),
        )
        self._watched = psutil.Process(self._process.pid)

    def run(self, task, source):
        """The seconds of CPU, and on the clock."""
        order = {"task": task, "source": str(source), "folder": str(source.parent), "seconds": 600}
        cpu, started = sum(self._watched.cpu_times()[:2]), time.perf_counter()
        print(json.dumps(order), file=self._process.stdin, flush=True)
        if not (answer := json.loads(self._process.stdout.readline()))["result"]:
            raise SystemExit(answer["refusal"])
        return sum(self._watched.cpu_times()[:2]) - cpu, time.perf_counter() - started

    def finish(self):
        """The whole process's peak memory, in MB. It reads /proc, so it needs Linux."""
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        self._process.communicate()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def _scenery(width, height):
    """Detail at every scale, and grain: as a JPEG it is about as large as a photo."""
    chance = np.random.default_rng(1)
    image = 128
    for cell, strength in (256, 40), (32, 18), (4, 9), (1, 4):
        noise = chance.standard_normal((height // cell + 1, width // cell + 1, 1), np.float32)
        tint = chance.standard_normal((*noise.shape[:2], 3), np.float32) * (cell > 4)
        layer = pyvips.Image.new_from_array((noise + tint / 2) * strength)
        image += layer.resize(cell, kernel="linear").crop(0, 0, width, height)
    return image.cast("uchar").copy(interpretation="srgb").copy_memory()


def _clip(folder, format, video, audio, size, settings, seconds=_CLIP_SECONDS):
    """A pan across the scenery, at 30 frames a second, with a tone."""
    path, (width, height) = folder / f"clip.{format}", size
    scenery = _scenery(width + 60 * seconds, height).numpy()
    with av.open(str(path), "w") as output:
        pictures = output.add_stream(video, 30, _HASTY[video], bit_rate=8_000_000, **settings)
        pictures.codec_context.width, pictures.codec_context.height = size
        sound = output.add_stream(audio, 48_000, layout="mono")
        for number in range(30 * seconds):
            view = np.ascontiguousarray(scenery[:, 2 * number : 2 * number + width])
            frame = av.VideoFrame.from_ndarray(view)
            frame.pts = number
            output.mux(pictures.encode(frame))
        tone = np.sin(np.arange(48_000 * seconds, dtype=np.float32) / 9)[None] / 3
        samples = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
        samples.rate, samples.pts = 48_000, 0
        output.mux(pictures.encode(None) + sound.encode(samples) + sound.encode(None))
    return path


def photos(folder):
    level = _scenery(4032, 3024)
    upright = level.icc_transform("p3", input_profile="srgb").copy()
    upright.set_type(pyvips.GValue.gint_type, "orientation", 6)
    for title, image in ("in sRGB", level), ("in Display P3, turned", upright):
        source = folder / "photo.jpg"
        image.jpegsave(str(source), Q=92, subsample_mode="on")
        programs = {name: _Program(*command) for name, command in _PHOTO_PROGRAMS.items()}
        rounds = [
            [program.run("take", source)[0] for program in programs.values()]
            for _ in range(1 + _ROUNDS)
        ]
        seconds = [median(each) for each in zip(*rounds[1:], strict=True)]  # without start-up
        peaks = [program.finish() for program in programs.values()]
        heading = f"A 12-megapixel JPEG of {source.stat().st_size / 1e6:.1f} MB, {title}"
        print_heading(heading, "Program", "CPU ms", "Peak MB", "Chirrup's CPU", "Chirrup's memory")
        for name, cpu, peak in zip(programs, seconds, peaks, strict=True):
            shares = f"{seconds[0] / cpu:.0%}", f"{peaks[0] / peak:.0%}"
            print_row([name, f"{1000 * cpu:.0f}", f"{peak:.0f}", *shares])


def videos(folder):
    print_heading("Video, per second of input", "Input", "CPU s", "Clock s", "Peak MB")
    for name, kinds in _CLIPS.items():
        source, program = _clip(folder, *kinds), _Program(*_CHIRRUP)
        program.run("take", source)
        times = (f"{each / _CLIP_SECONDS:.2f}" for each in program.run("convert", source))
        print_row([name, *times, f"{program.finish():.0f}"])


def home_beside_a_video(session, folder):
    clip = _clip(folder, *_CLIPS["1080p HEVC"], seconds=3 * session.seconds + 3)
    token, homes = session.tokens[0], session.reads(HOME)
    print_heading("Home while a video is converted", "Server", "Per second", "p50 ms", "p99 ms")

    def row(name, result):
        print_row(
            [name, f"{result.per_second:,.0f}", f"{result.p50_ms:.1f}", f"{result.p99_ms:.1f}"]
        )

    row("Otherwise idle", session.warm(homes))
    with httpx.Client(headers={"Authorization": f"Bearer {token}"}, timeout=60) as client:
        api = f"{session.target.url}/api"
        with clip.open("rb") as file:
            id = (
                client.post(f"{api}/v2/media", files={"file": file}).raise_for_status().json()["id"]
            )
        time.sleep(1)  # until its turn has come
        result = drive(Target(session.target.url), homes, session.seconds)
        if client.get(f"{api}/v1/media/{id}").status_code != 206:
            raise SystemExit("The video was ready before the measurement ended: lower --seconds")
    row("Converting 1080p HEVC", result)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or ("photos", "videos"):
            {"photos": photos, "videos": videos}[part](Path(scratch))
