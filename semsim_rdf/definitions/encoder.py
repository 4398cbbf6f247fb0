"""Sentence embeddings from a model in ONNX form, or else through sentence-transformers. Each text is embedded once."""

import hashlib
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import cache, cached_property
from importlib import import_module
from importlib.util import find_spec
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import SemsimError, needs_extra
from ..read.cache import folder
from ..support.drafts import refuse_if_output
from ..support.progress import Progress, quietly

with needs_extra("text"):
    import huggingface_hub
    import onnxruntime
    import tokenizers

# A text has three rows: its embedding (the mean of its tokens' states), its first token's state and its last's.
States = NDArray[np.float16]

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
# The shipped classifier fits these weights only, so a later upload must not replace them.
_REVISIONS = {DEFAULT_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9"}
_MOST_TOKENS = 256
_BATCH_TOKENS = 384
_BATCH_TEXTS = 256
_LIBRARY = "sentence_transformers"
_MOST_IN_MEMORY = 200_000
_opening = threading.Lock()


def unit(vectors: NDArray[Any]) -> NDArray[np.float32]:
    wide = vectors.astype(np.float32)
    return wide / np.maximum(np.sqrt((wide * wide).sum(axis=-1, keepdims=True)), np.float32(1e-12))


def open_encoder(name: str | os.PathLike[str]) -> "Encoder":
    """Open a folder, or a model on Hugging Face. Each is loaded only once in a process."""
    with _opening:
        return _encoder(os.fspath(name))


def chosen_encoder(name: str | os.PathLike[str] | None, default: str = DEFAULT_ENCODER) -> "Encoder":
    return open_encoder(name or os.environ.get("SEMSIM_RDF_ENCODER") or default)


class _OnnxModel:
    def __init__(self, name: str) -> None:
        self._name = name
        self._model, tokenizer = _locate(name)
        for file in self._model, tokenizer:
            refuse_if_output(file)
        with _blamed(name), self._model.open("rb") as weights:
            self.digest = hashlib.file_digest(weights, "sha256")
            self.digest.update(tokenizer.read_bytes())
            self._tokenize = _tokenizing(tokenizer)

    def encode(self, texts: list[str], progress: Progress) -> Iterator[dict[str, States]]:
        session, ids = self._session, {text: self._tokenize(text) for text in texts}
        # A batch holds texts of one length, because padding would make a result depend on the other texts.
        batches: list[list[str]] = []
        for length, group in groupby(sorted(texts, key=lambda it: len(ids[it])), lambda it: len(ids[it])):
            alike, size = list(group), _BATCH_TOKENS // max(length, 1)
            batches += [alike[start : start + size] for start in range(0, len(alike), size)]

        def run(batch: list[str]) -> dict[str, States]:
            tokens = np.array([ids[text] for text in batch], np.int64)
            given = {"input_ids": tokens, "attention_mask": tokens * 0 + 1, "token_type_ids": tokens * 0}
            with _blamed(self._name):
                states = session.run(None, {it.name: given[it.name] for it in session.get_inputs()})[0]
                kept = np.stack([states.mean(axis=1), states[:, 0, :], states[:, -1, :]], axis=1)
            return dict(zip(batch, kept.astype(np.float16), strict=True))

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            yield from progress(pool.map(run, batches), len(batches), "Embedding, in batches")

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        with _blamed(self._name):
            return onnxruntime.InferenceSession(self._model, options, providers=["CPUExecutionProvider"])


def _tokenizing(file: Path) -> Callable[[str], list[int]]:
    tokenizer: Any = tokenizers.Tokenizer.from_file(str(file))
    if hasattr(tokenizer, "compile"):
        compiled, limit = tokenizer.compile(), tokenizers.Truncation(_MOST_TOKENS)
        return lambda text: compiled.encode(text, padding=None, truncation=limit).ids
    # Whoever has sentence-transformers has tokenizers 0.x, which that library requires.
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)
    return lambda text: tokenizer.encode(text).ids


class _LibraryModel:
    """A model that sentence-transformers runs. Not all have states of tokens, so each row is the embedding."""

    def __init__(self, name: str) -> None:
        self._name, self.digest = name, hashlib.sha256()
        with _blamed(name):
            self._model = import_module(_LIBRARY).SentenceTransformer(os.path.expanduser(name))  # noqa: PTH111
            for weights in self._model.state_dict().values():
                self.digest.update(weights.cpu().float().numpy().tobytes())

    def encode(self, texts: list[str], progress: Progress) -> Iterator[dict[str, States]]:
        texts, starts = sorted(texts, key=len), range(0, len(texts), _BATCH_TEXTS)
        for start in progress(starts, len(starts), "Embedding, in batches"):
            batch = texts[start : start + _BATCH_TEXTS]
            with _blamed(self._name):
                embeddings = self._model.encode(batch, show_progress_bar=False)
            yield dict(zip(batch, np.stack([embeddings] * 3, axis=1).astype(np.float16), strict=True))


@contextmanager
def _blamed(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # None of the libraries has a common base class for its errors.
        raise SemsimError(f"{name} cannot be run as a sentence encoder: {error}") from error


class _NoOnnxError(SemsimError):
    pass


class Encoder:
    def __init__(self, name: str) -> None:
        self.name = name
        self._model: _OnnxModel | _LibraryModel
        try:
            self._model = _OnnxModel(name)
        except _NoOnnxError as error:
            if name == DEFAULT_ENCODER:
                raise
            if not find_spec(_LIBRARY):
                raise SemsimError(
                    f"{error} For a model that is not in ONNX form, install sentence-transformers."
                ) from error
            self._model = _LibraryModel(name)
        self.fingerprint = self._model.digest.hexdigest()[:16]
        self._known: dict[str, States] = {}
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str], keep: bool = False, progress: Progress = quietly) -> list[States]:
        """Give the states of each text. With `keep`, they are looked for on disk first, and saved there."""
        with self._lock:
            if keep:
                self._recall(self._unknown(texts))
            unknown = self._unknown(texts)
            for batch in self._model.encode(unknown, progress) if unknown else ():
                self._known |= batch
                if keep:
                    self._store(batch)
            found = [self._known[text] for text in texts]
            for oldest in list(islice(self._known, max(0, len(self._known) - _MOST_IN_MEMORY))):
                del self._known[oldest]
            return found

    def _unknown(self, texts: Sequence[str]) -> list[str]:
        return [text for text in dict.fromkeys(texts) if text not in self._known]

    def _recall(self, texts: list[str]) -> None:
        with suppress(OSError, sqlite3.Error), closing(self._database()) as database:
            for text in texts:
                for (states,) in database.execute("SELECT states FROM texts WHERE key = ?", [_key(text)]):
                    self._known[text] = np.frombuffer(states, np.float16).reshape(3, -1)

    def _store(self, batch: dict[str, States]) -> None:
        rows = [(_key(text), states.tobytes()) for text, states in batch.items()]
        with suppress(OSError, sqlite3.Error), closing(self._database()) as database, database:
            database.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", rows)

    def _database(self) -> sqlite3.Connection:
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(folder() / f"embeddings-1-{self.fingerprint}.sqlite")
        database.execute("PRAGMA page_size = 16384")
        database.execute("CREATE TABLE IF NOT EXISTS texts (key BLOB PRIMARY KEY, states BLOB)")
        return database


_encoder = cache(Encoder)


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _locate(name: str) -> tuple[Path, Path]:
    """Find the files of the model and of its tokenizer, and download them if need be."""
    place = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises)
    if place.is_dir():
        models = [it for it in (place / "onnx" / "model.onnx", place / "model.onnx") if it.is_file()]
        if not models or not (place / "tokenizer.json").is_file():
            raise _NoOnnxError(f"The folder {name} needs tokenizer.json, and model.onnx or onnx/model.onnx.")
        return models[0], place / "tokenizer.json"
    if name.count("/") != 1 or name.startswith((".", "/", "~")):
        raise _NoOnnxError(f"The encoder {name} is no folder, nor a name such as {DEFAULT_ENCODER}.")
    return _download(name, "onnx/model.onnx"), _download(name, "tokenizer.json")


def _download(name: str, file: str) -> Path:
    revision = _REVISIONS.get(name)
    try:
        known = huggingface_hub.try_to_load_from_cache(name, file, revision=revision)
        if isinstance(known, str):
            return Path(known)
        return Path(huggingface_hub.hf_hub_download(name, file, revision=revision))
    except Exception as error:  # The errors of huggingface_hub differ between its versions.
        raise _NoOnnxError(
            f"The encoder {name} is not on this machine, and its {file} cannot be fetched from Hugging Face "
            f"({type(error).__name__}). Connect to the network once, or put the model's tokenizer.json and "
            "model.onnx in a folder and name it with --encoder, encoder= or SEMSIM_RDF_ENCODER."
        ) from error
