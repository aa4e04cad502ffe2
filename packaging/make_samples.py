"""Remake the synthetic clips in resources/samples. Needs the extra `text`: python packaging/make_samples.py"""

import onnxruntime

from studio.audio.text_to_speech import speak
from studio.audio.write import write_audio
from studio.paths import shipped

VOICES = {"female": "ljspeech", "male": "john"}
SCRIPTS = {
    "harbour-female": "The morning ferry left the harbour just after six, while a thick grey fog still covered "
    "the fishing boats along the shore.",
    "kitchen-male": "Chop the onions, warm some butter in a heavy pan, and stir gently until the kitchen "
    "smells of sweet spices.",
    "museum-female": "Visitors may photograph the bronze statues in the east gallery, but the ancient maps must be "
    "kept away from bright light.",
    "weather-male": "Showers will push across the northern valleys by Thursday, bringing cooler air and "
    "a strong breeze to the coast.",
}


def main() -> None:
    onnxruntime.set_seed(0)
    for name, text in SCRIPTS.items():
        audio = speak(text, VOICES[name.split("-")[1]])
        write_audio(audio, shipped("resources") / "samples" / f"{name}.flac", overwrite=True)
        print(f"{name}: {audio.duration_s:.1f} s")


if __name__ == "__main__":
    main()
