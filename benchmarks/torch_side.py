"""The baseline of indexing: the same model in PyTorch, one pass a crop, on all cores.

It runs in a Python that has torch, transformers and Pillow. It reads rows of a file and a box as
JSON, and prints the seconds a crop.
"""

import json
import sys
import time

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel

BATCH = 16
SIDE = 224  # what the model's own preprocessing gives it


def crop(file: str, x: float, y: float, width: float, height: float) -> np.ndarray:
    part = Image.open(file).convert("RGB").crop((x, y, x + width, y + height))
    pixels = np.asarray(part.resize((SIDE, SIDE), Image.Resampling.BICUBIC)) / 255
    return ((pixels - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).transpose(2, 0, 1)


def main() -> None:
    rows, model = json.load(sys.stdin), AutoModel.from_pretrained("facebook/dinov2-small").eval()
    with torch.inference_mode():
        model(pixel_values=torch.zeros(BATCH, 3, SIDE, SIDE))
        began = time.perf_counter()
        for start in range(0, len(rows), BATCH):
            crops = np.array([crop(*row) for row in rows[start : start + BATCH]], np.float32)
            model(pixel_values=torch.from_numpy(crops))
    print((time.perf_counter() - began) / len(rows))


if __name__ == "__main__":
    main()
