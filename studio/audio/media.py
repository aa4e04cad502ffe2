"""The sound of compressed files and videos, decoded by FFmpeg."""

import io
from collections.abc import Iterator
from typing import BinaryIO

import av
import numpy as np

from studio.audio.blocks import in_pieces
from studio.audio.sound import Samples
from studio.audio.wav import WavLayout, length_damage
from studio.errors import AudioError

# FFmpeg's name and ours. Playlists and scripts (HLS, DASH, concat) are absent: they would open other files or URLs.
_CONTAINERS = {
    "aac": "AAC",
    "ac3": "AC-3",
    "aiff": "AIFF",
    "amr": "AMR",
    "asf": "ASF",
    "au": "AU",
    "avi": "AVI",
    "caf": "CAF",
    "eac3": "E-AC-3",
    "flac": "FLAC",
    "flv": "FLV",
    "matroska": "WebM or Matroska",
    "mov": "MP4",
    "mp3": "MP3",
    "mpeg": "MPEG",
    "mpegts": "MPEG-TS",
    "nistsphere": "NIST SPHERE",
    "ogg": "Ogg",
    "w64": "Wave64",
    "wav": "WAV",
    "wv": "WavPack",
}
_CODECS = {
    "ac3": "AC-3",
    "amr_nb": "AMR",
    "amr_wb": "AMR-WB",
    "eac3": "E-AC-3",
    "opus": "Opus",
    "vorbis": "Vorbis",
    "wavpack": "WavPack",
}
# These state their length in samples, and those state the time at which their longest track ends.
_COUNTED = {"aiff", "au", "caf", "flac", "mp3", "ogg", "wv"}
_TIMED = {"matroska", "mov"}
# Encoder delay and padding make an intact lossy file differ from its header by up to this much.
_SLACK_S = 0.2
_MAX_OGG_PAGE = 65307
_FAILURES = (av.FFmpegError, OSError, ValueError)


class MediaDecoder:
    """One sound track of a file. FFmpeg gets the open file with no name, and may open nothing else."""

    def __init__(self, file: BinaryIO, layout: WavLayout | None, track: int) -> None:
        self._layout = layout
        self._ogg_unfinished = _is_unfinished_ogg(file)
        self._container = _open(file, ignore_length=layout is not None and layout.present > layout.claimed)
        self._kind = self._container.format.name.split(",")[0]
        tracks = self._container.streams.audio
        if track >= len(tracks) or tracks[track].cctx is None or not tracks[track].cctx.rate:
            self.close()
            raise AudioError("Its sound track cannot be decoded." if tracks else "The file has no sound track.")
        self._track = tracks[track]
        self.rate: int = self._track.cctx.rate
        self.channels: int = self._track.cctx.channels
        self.name = self._describe()
        self.duration_s = self._claimed_duration_s()
        self._length = self._bad_packets = 0
        self._reached_s = 0.0
        self._broke_off = False
        self._mp3_sizes: dict[int, int] = {}

    def blocks(self, length: int) -> Iterator[Samples]:
        """Blocks of shape (channels, at most `length`)."""
        for block in in_pieces(self._pieces(), length):
            self._length += block.shape[1]
            yield block

    def damage(self) -> str | None:
        """What was wrong, once `blocks` has ended."""
        if self._layout and (wrong := length_damage(self._layout)):
            return wrong
        found_s = self._reached_s if self._kind in _TIMED else self._length / self.rate
        claimed_s = self.duration_s if self._header_is_exact() else None
        if claimed_s and abs(claimed_s - found_s) > (1e-4 if self._kind == "flac" else _SLACK_S):
            lengths = f"gives {claimed_s:.2f} s, but {found_s:.2f} s are there."
            if claimed_s > found_s:
                return f"The file is cut off or has gaps: its header {lengths}"
            if self._kind in ("flac", "mp3"):
                return f"The file's header is wrong: it {lengths}"
        if self._broke_off or self._ogg_unfinished:
            return f"The file is cut off after {found_s:.2f} s."
        if self._bad_packets:
            return f"The file is damaged: {self._bad_packets:,} of its packets could not be decoded."
        return None

    def close(self) -> None:
        self._container.close()

    def _describe(self) -> str:
        container = _CONTAINERS[self._kind]
        codec = self._track.cctx.codec.canonical_name
        codec = "PCM" if codec.startswith("pcm_") else _CODECS.get(codec, codec.upper())
        return codec if codec.startswith(container) else f"{codec} in {container}"

    def _claimed_duration_s(self) -> float | None:
        if self._track.duration and self._track.time_base:
            return float(self._track.duration * self._track.time_base)
        return self._container.duration / av.time_base if self._container.duration else None

    def _header_is_exact(self) -> bool:
        if self._kind == "mp3":
            # Only a gapless header sets a start time. Without one, FFmpeg guesses the length from the bit rate.
            return bool(self._track.start_time)
        return self._kind in _COUNTED | _TIMED

    def _packets(self) -> Iterator[av.Packet]:
        # With no length for the track, the file's length may be that of its video, so follow every track's clock.
        packets = self._container.demux(self._track) if self._track.duration else self._container.demux()
        try:
            for packet in packets:
                if packet.pts is not None and packet.time_base:
                    end_s = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    self._reached_s = max(self._reached_s, end_s)
                if packet.stream_index == self._track.index and packet.size:
                    self._broke_off = self._kind == "mp3" and self._is_short_mp3_frame(bytes(packet))
                    yield packet
        except (*_FAILURES, IndexError):
            self._broke_off = True

    def _is_short_mp3_frame(self, frame: bytes) -> bool:
        """Frames of one version, bit rate and sample rate differ by a byte at most. FFmpeg accepts shorter ones."""
        kind = int.from_bytes(frame[:3]) >> 2
        return len(frame) < self._mp3_sizes.setdefault(kind, len(frame)) - 1

    def _frames(self) -> Iterator[av.AudioFrame | None]:
        """Decoded frames, with None for each packet that is lost."""
        decoder = self._track.cctx
        for packet in self._packets():
            try:
                frames = decoder.decode(packet)
            except _FAILURES:
                self._bad_packets += 1
                yield None
            else:
                self._bad_packets += packet.is_corrupt
                yield from frames
        try:
            yield from decoder.decode(None)
        except _FAILURES:
            self._bad_packets += 1

    def _pieces(self) -> Iterator[Samples]:
        layout = self._track.cctx.layout
        form, converter, last_length = None, None, 0
        for frame in self._frames():
            if frame is None:
                # Silence in its place keeps everything after it at the right time.
                yield np.zeros((self.channels, last_length), np.float32)
                continue
            # Joined files and broadcasts change their rate or channels in mid-stream.
            if converter is None or form != (frame.format.name, frame.layout.name, frame.rate):
                yield from _arrays(converter.resample(None) if converter else [], self.channels)
                form = (frame.format.name, frame.layout.name, frame.rate)
                converter = av.AudioResampler("flt", layout, self.rate, threads=1)  # More would outlive the file.
            last_length = frame.samples * self.rate // frame.rate
            frame.pts = None
            yield from _arrays(converter.resample(frame), self.channels)
        yield from _arrays(converter.resample(None) if converter else [], self.channels)


def sound_tracks(file: BinaryIO) -> int:
    with _open(file, ignore_length=False) as container:
        return len(container.streams.audio)


def _arrays(frames: list[av.AudioFrame], channels: int) -> Iterator[Samples]:
    for frame in frames:
        yield frame.to_ndarray().view(np.float32).reshape(-1, channels).T


def _open(file: BinaryIO, *, ignore_length: bool) -> av.container.InputContainer:
    options = {"format_whitelist": ",".join(_CONTAINERS), "protocol_whitelist": "none"}
    if ignore_length:
        options["ignore_length"] = "1"
    file.seek(0)
    is_mp4 = file.read(8)[4:] == b"ftyp"
    file.seek(0)
    try:
        return av.open(file, "r", container_options=options)
    except _FAILURES as error:
        if is_mp4:
            raise AudioError("This MP4 or M4A file is cut off or damaged, and has lost its index.") from error
        raise AudioError("The file is not audio in a known format, or its header is damaged.") from error


def _is_unfinished_ogg(file: BinaryIO) -> bool:
    """Ogg states no length, but its last page must be whole and flagged as the end."""
    file.seek(0)
    if file.read(4) != b"OggS":
        return False
    file.seek(max(0, file.seek(0, io.SEEK_END) - _MAX_OGG_PAGE))
    tail = file.read()
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < 27:
        return True
    body = 27 + page[26]
    return not page[5] & 4 or len(page) < body + sum(page[27:body])
