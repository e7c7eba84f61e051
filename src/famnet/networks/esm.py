"""A frozen ESM-2, which turns a protein into one vector."""

from threading import Lock

import numpy as np
import torch

from famnet.networks.dense import has_bfloat16
from famnet.sequences.alphabet import LETTERS
from famnet.sequences.packed import Packed, numbered_copies
from famnet.support.errors import FamnetError

LONGEST = 1022  # residues, as in its pre-training
ROUNDED_TO = 16  # few shapes, each compiled once; padding is masked, and set by the protein alone
_loading = Lock()  # transformers changes torch's default type while it loads


class Encoder:
    def __init__(self, name: str, twelfths: tuple[int, ...], device: str) -> None:
        import transformers

        self.device = torch.device(device)
        dtype = torch.bfloat16 if has_bfloat16(self.device) else torch.float32
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            with _loading:
                tokens = transformers.EsmTokenizer.from_pretrained(name).get_vocab()
                self.model = transformers.EsmModel.from_pretrained(
                    name, add_pooling_layer=False, dtype=dtype, use_safetensors=True
                )
        except (OSError, ValueError, TypeError) as error:
            raise FamnetError(
                f"cannot load the ESM-2 model {name!r}, which must be a name on Hugging Face or a "
                f"folder: {str(error).splitlines()[0]}"
            ) from None
        depth = len(self.model.encoder.layer)
        self.layers = [max(1, round(depth * twelfth / 12)) for twelfth in twelfths]
        self.model.encoder.layer = self.model.encoder.layer[: max(self.layers)]
        self.model.encoder.emb_layer_norm_after = torch.nn.Identity()
        self.model.to(device).eval()
        self.tokens = np.array([tokens.get(letter, tokens["X"]) for letter in LETTERS])
        self.first, self.last, self.padding = (tokens[t] for t in ("<cls>", "<eos>", "<pad>"))
        self.size = self.model.config.hidden_size * len(self.layers)

    @torch.no_grad()
    def _means(self, pieces: Packed, width: int) -> np.ndarray:
        """Each chosen layer's mean over the residues, side by side."""
        real = np.arange(-1, width - 1) < pieces.lengths[:, None]
        real[:, 0] = False
        tokens = np.full(real.shape, self.padding)
        tokens[real], tokens[:, 0] = self.tokens[pieces.codes], self.first
        tokens[np.arange(len(pieces)), pieces.lengths + 1] = self.last
        given, shares = (
            torch.from_numpy(array).to(self.device)
            for array in (tokens, (real / pieces.lengths.clip(1)[:, None]).astype(np.float32))
        )
        states = self.model(given, given != self.padding, output_hidden_states=True).hidden_states
        means = [shares[:, None] @ states[layer].float() for layer in self.layers]
        return torch.cat(means, 2)[:, 0].cpu().numpy()

    def __call__(self, sequences: Packed) -> np.ndarray:
        """A longer protein than ESM-2 knows is read in equal pieces."""
        counts = np.maximum(-(-sequences.lengths // LONGEST), 1)
        owners, numbers = numbered_copies(counts)
        bounds = (sequences.lengths[owners] * n // counts[owners] for n in (numbers, numbers + 1))
        pieces = sequences.cut(owners, *bounds)
        widths = -(-(pieces.lengths + 2) // ROUNDED_TO) * ROUNDED_TO
        vectors = np.zeros((len(sequences), self.size), np.float32)
        tokens_at_once = 1 << (15 if self.device.type == "cuda" else 10)
        for width in np.unique(widths):
            rows = np.flatnonzero(widths == width)
            for places, batch in pieces.take(rows).batches(tokens_at_once // width):
                np.add.at(vectors, owners[rows[places]], self._means(batch, width))
        return vectors / counts[:, None].astype(np.float32)
