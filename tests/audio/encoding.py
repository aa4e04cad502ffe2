"""Files as other programs write them."""

import av
import numpy as np

from studio.audio.resample import resample


def write_media(path, container, codec, *tracks, rate=48000, video=None, bit_rate=64000):
    """A sound track for each Audio, and a second of black video if a codec is named for it."""
    with av.open(str(path), "w", container) as output:
        picture = video and output.add_stream(video, rate=5, width=32, height=32)
        layouts = ["mono" if audio.channels == 1 else "stereo" for audio in tracks]
        streams = [output.add_stream(codec, rate=rate, layout=layout, bit_rate=bit_rate) for layout in layouts]
        for audio, layout, stream in zip(tracks, layouts, streams, strict=True):
            samples = np.ascontiguousarray(resample(audio.samples, audio.rate, rate))
            frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
            frame.rate, frame.pts = rate, 0
            output.mux(stream.encode(frame) + stream.encode(None))
        if picture:
            for _ in range(5):
                output.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), "rgb24")))
            output.mux(picture.encode(None))
    return path
