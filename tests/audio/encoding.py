"""Files as other programs write them."""

import ctypes.util

import av
import numpy as np
import pytest

from studio.audio.resample import resample


def write_media(path, container, codec, *tracks, rate=48000, video=None, video_s=1, bit_rate=64000, **options):
    """A sound track for each Audio, and black video if a codec is named for it."""
    with av.open(str(path), "w", container, options=options) as output:
        picture = video and output.add_stream(video, rate=5, width=32, height=32)
        layouts = ["mono" if audio.channels == 1 else "stereo" for audio in tracks]
        streams = [output.add_stream(codec, rate=rate, layout=layout, bit_rate=bit_rate) for layout in layouts]
        for audio, layout, stream in zip(tracks, layouts, streams, strict=True):
            samples = np.ascontiguousarray(resample(audio.samples, audio.rate, rate))
            frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
            frame.rate, frame.pts = rate, 0
            output.mux(stream.encode(frame) + stream.encode(None))
        if picture:
            for _ in range(5 * video_s):
                output.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), "rgb24")))
            output.mux(picture.encode(None))
    return path


def write_amr(path, audio):
    """At 12.2 kbps, as a phone records it. FFmpeg decodes AMR, but only OpenCORE's library encodes it."""
    library = ctypes.util.find_library("opencore-amrnb")
    if library is None:
        pytest.skip("needs libopencore-amrnb")
    codec = ctypes.CDLL(library)
    codec.Encoder_Interface_init.restype = ctypes.c_void_p
    state, packet = ctypes.c_void_p(codec.Encoder_Interface_init(0)), ctypes.create_string_buffer(64)
    samples = (resample(audio.samples[0], audio.rate, 8000).clip(-1, 1) * 32767).astype(np.int16)
    content = b"#!AMR\n"
    for frame in samples[: len(samples) // 160 * 160].reshape(-1, 160):
        size = codec.Encoder_Interface_Encode(state, 7, frame.ctypes, packet, 0)
        content += packet.raw[:size]
    codec.Encoder_Interface_exit(state)
    path.write_bytes(content)
    return path
