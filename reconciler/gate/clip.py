"""Keeps the last seconds of a gate run, writes them as a clip that a browser plays, and measures their pace."""

import io
from collections import deque
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from PIL import ImageOps

from reconciler import files
from reconciler.drive.facts import Pace
from reconciler.machine.console import SAMPLE_RATE
from reconciler.screen import pixels
from reconciler.screen.pixels import Frame

SECONDS = 6
MAX_WIDTH = 800
FRAMES_A_SECOND = 10
SOUND_LAG = 0.3
"""Seconds by which QEMU may be behind with its recording. A longer gap is silence, of which it writes nothing."""


class Moment(NamedTuple):
    time: float
    frame: Frame
    changed: bool
    samples: bytes
    """The sound since the moment before."""


class Clip:
    def __init__(self) -> None:
        self._moments: deque[Moment] = deque()

    def add(self, time: float, frame: Frame, changed: bool, samples: bytes) -> None:
        small = frame.reduce(-(-frame.width // MAX_WIDTH)) if changed or not self._moments else self._moments[-1].frame
        self._moments.append(Moment(time, small, changed, samples))
        self.start_at(time - SECONDS)

    def start_at(self, time: float) -> None:
        while len(self._moments) > 2 and self._moments[0].time < time:
            self._moments.popleft()

    def pace(self) -> Pace | None:
        moments = self._moments
        if len(moments) < 2:
            return None
        seconds = moments[-1].time - moments[0].time
        steps = [(one.frame, other.frame) for one, other in pairwise(moments) if other.changed]
        amount = sum(pixels.distance(pixels.outline(one), pixels.outline(other)) for one, other in steps)
        return Pace(changes=round(len(steps) / seconds, 2), amount=round(amount / seconds, 6))

    def save(self, path: Path, *, with_sound: bool) -> None:
        """As WebM, with VP8 and Opus, which every current browser plays."""
        import av  # slow to import

        first, last = self._moments[0], self._moments[-1]
        size, tick = (last.frame.width // 2 * 2, last.frame.height // 2 * 2), Fraction(1, 1000)
        encoded = io.BytesIO()  # so that it is we who meet a full disk, and not av, whose errors cannot be given a name
        with av.open(encoded, "w", format="webm") as clip:
            video = clip.add_stream("libvpx", FRAMES_A_SECOND, {"deadline": "realtime", "cpu-used": "8"})
            assert isinstance(video, av.VideoStream)
            video.width, video.height, video.bit_rate, video.codec_context.time_base = *size, 1_500_000, tick
            if with_sound:
                audio = clip.add_stream("libopus", 48000, layout="mono")
                track = self._track()
                sound = av.AudioFrame("s16", "mono", len(track) // 2)
                sound.planes[0].update(track)
                sound.sample_rate, sound.pts = SAMPLE_RATE, 0
                clip.mux([*audio.encode(sound), *audio.encode()])
            for moment in self._moments:
                picture = av.VideoFrame.from_image(ImageOps.pad(moment.frame, size))  # type: ignore[no-untyped-call]
                picture.pts, picture.time_base = round((moment.time - first.time) / tick), tick
                clip.mux(video.encode(picture))
            clip.mux(video.encode())
        files.replace(path, encoded.getvalue())

    def _track(self) -> bytes:
        track, start = b"\0\0", self._moments[0].time
        for moment in list(self._moments)[1:]:
            missing = int((moment.time - start) * SAMPLE_RATE) - (len(track) + len(moment.samples)) // 2
            track += bytes(2 * missing * (missing > SOUND_LAG * SAMPLE_RATE)) + moment.samples
        return track
