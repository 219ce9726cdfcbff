"""`voice_activity.py MIX.wav COMMAND...` checks a voice detector on many forms of one file.

MIX.wav is GTCRN's noisy recording. The command takes the name of a WAV file as its last argument.
"""

import re
import struct
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

import numpy as np

# From the probabilities that ONNX Runtime 1.26 gives for Silero VAD.
SPEECH = np.array([(0.58, 3.62), (3.81, 6.98), (7.20, 9.57)])
RATE, INTEGER, FLOATING, MU_LAW = 16000, 1, 3, 7
GUID_TAIL = bytes.fromhex("000000001000800000aa00389b71")


def chunk(name, contents, size=None):
    padding = b"\0" * (len(contents) % 2)
    return name + struct.pack("<I", size or len(contents)) + contents + padding


def riff(*chunks):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks))


def fmt(encoding=INTEGER, width=2, channels=1, rate=RATE, extensible=False):
    frame = width * channels
    fields = struct.pack("<HIIHH", channels, rate, rate * frame, frame, 8 * width)
    if extensible:
        extension = struct.pack("<HHIH", 22, 8 * width, 0, encoding) + GUID_TAIL
        return chunk(b"fmt ", b"\xfe\xff" + fields + extension)
    return chunk(b"fmt ", struct.pack("<H", encoding) + fields)


def data(sound, width=2, size=None):
    whole = np.rint(sound * 2 ** (8 * width - 1)).astype("<i8") + (128 if width == 1 else 0)
    return chunk(b"data", whole.reshape(-1, 1).view(np.uint8)[:, :width].tobytes(), size)


def floats(sound, dtype="<f4"):
    return chunk(b"data", sound.astype(dtype).tobytes())


def resampled(sound, rate):
    return np.fft.irfft(np.fft.rfft(sound), len(sound) * rate // RATE) * rate / RATE


def equal_files(x):
    notes = chunk(b"LIST", b"INFOodd")
    stereo = np.stack([x + x[::-1] / 4, x - x[::-1] / 4], axis=1)
    return {
        "plain": riff(fmt(), data(x)),
        "extra chunks": riff(chunk(b"JUNK", bytes(28)), fmt(), notes, data(x), notes),
        "from a pipe": riff(fmt(), data(x, size=0xFFFFFFFF)),
        "24 bits, extensible": riff(fmt(width=3, extensible=True), data(x, 3)),
        "32 bits": riff(fmt(width=4), data(x, 4)),
        "stereo floats": riff(fmt(FLOATING, 4, 2, extensible=True), floats(stereo)),
        "doubles": riff(fmt(FLOATING, 8), chunk(b"fact", bytes(4)), floats(x, "<f8")),
    }


def similar_files(x):
    # Unless it is filtered out, this tone folds down to 1 kHz.
    whistle = 0.3 * np.sin(2 * np.pi * 15000 / 48000 * np.arange(3 * len(x)))
    return {
        "8 bits": riff(fmt(width=1), data(x, 1)),
        "8,000 Hz": riff(fmt(rate=8000), data(resampled(x, 8000))),
        "44,100 Hz": riff(fmt(rate=44100), data(resampled(x, 44100))),
        "48,000 Hz": riff(fmt(FLOATING, 4, rate=48000), floats(resampled(x, 48000) + whistle)),
    }


def bad_files(x):
    return [
        ("not a RIFF WAV file", b""),
        ("not a RIFF WAV file", b"ID3\x04" + bytes(100)),
        ("cut short", riff(fmt(), data(x))[:1000]),
        ("lacks a format", riff(data(x))),
        ("encoding 7", riff(fmt(MU_LAW, 1), data(x, 1))),
        ("channels", riff(fmt(channels=0), data(x))),
        ("rate of 1 Hz", riff(fmt(rate=1), data(x))),
        ("no sound", riff(fmt(), data(x[:0]))),
        ("not finite", riff(fmt(FLOATING, 4), floats(np.append(x, np.nan)))),
    ]


def main(recording, *command):
    with wave.open(recording) as file:
        sound = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768

    def run(contents):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "ma réunion.wav")
            path.write_bytes(contents)
            return subprocess.run([*command, path], capture_output=True, text=True, timeout=60)

    outcomes = []
    for files, seconds_off in ((equal_files(sound), 0.001), (similar_files(sound), 0.1)):
        for name, contents in files.items():
            result = run(contents)
            found = np.array(re.findall(r"from (\S+) to (\S+) s", result.stdout), float)
            right = found.shape == SPEECH.shape and np.abs(found - SPEECH).max() <= seconds_off
            outcomes.append((name, right and result.returncode == 0, result))
    for words, contents in bad_files(sound):
        result = run(contents)
        outcomes.append((words, result.returncode == 1 and words in result.stderr, result))

    failures = [f"{name}: {got.stdout}{got.stderr}" for name, right, got in outcomes if not right]
    print(f"{len(outcomes) - len(failures)} of {len(outcomes)} WAV files pass")
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main(*sys.argv[1:])
