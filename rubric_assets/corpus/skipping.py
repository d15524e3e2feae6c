"""Which files of a repository are not evidence, going by their names."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

SECRETS = "may hold secrets"
_ENVIRONMENT = "virtual environment"
_FOLDERS = {
    name: reason
    for reason, names in {
        "version control": ".git .hg .svn",
        "installed packages": "site-packages dist-packages node_modules .eggs",
        _ENVIRONMENT: ".venv .tox .nox .pixi",
        "cache": "__pycache__ .ipynb_checkpoints .mypy_cache .pytest_cache .ruff_cache .cache",
        "operating system or editor file": "__MACOSX .idea",
        SECRETS: ".ssh .aws .azure .gnupg .kube .kaggle .huggingface .secrets",
    }.items()
    for name in names.split()
}
_NAMES = {
    name: reason
    for reason, names in {
        "version control": ".git",
        "operating system or editor file": ".DS_Store Thumbs.db desktop.ini",
        "lock file": "uv.lock poetry.lock pdm.lock pixi.lock Pipfile.lock Cargo.lock yarn.lock "
        "package-lock.json pnpm-lock.yaml",
    }.items()
    for name in names.split()
}
_SUFFIXES = {
    f".{suffix}": reason
    for reason, suffixes in {
        "checkpoint": "pt pth ckpt safetensors gguf onnx h5 keras tflite pkl pickle joblib",
        "binary data": "npy npz parquet feather arrow hdf5 tfrecord sqlite xlsx docx pptx pdf",
        "image or media": "png jpg jpeg gif bmp tif tiff webp ico svg eps mp3 mp4 wav avi mov",
        "archive": "zip tar gz tgz bz2 xz zst 7z rar whl egg jar",
        "compiled": "pyc pyo pyd so dll dylib exe o class",
        SECRETS: "pem key p12 pfx ppk jks keystore kdbx tfstate",
    }.items()
    for suffix in suffixes.split()
}
_SECRET_NAME = re.compile(
    r"(?!.*(?:example|sample|template|\.dist$|\.pub$|\.py$|\.md$))"
    r"(?:\.env(?:rc)?(?:[._-].*)?|.*\.env|id_(?:rsa|dsa|ecdsa|ed25519)(?:[._-].*)?"
    r"|[._]netrc|\.(?:pypirc|npmrc|pgpass|htpasswd|git-credentials|s3cfg|boto|dockercfg)"
    r"|kubeconfig|rclone\.conf|kaggle\.json|(?:client_secret|service[_-]account).*\.json|token\.(?:json|txt)"
    r"|(?:.*[._-])?(?:secrets?|credentials?|passwords?|api[_-]?keys?"
    r"|(?:openai|anthropic|wandb|hf|api|access|auth)[_-](?:key|token))"
    r"(?:(?:\.\w+)?\.(?:ya?ml|json|toml|ini|cfg|conf|txt|csv|properties))?)",
    re.IGNORECASE,
)
_ENVIRONMENT_MARK = re.compile(r"(.*/|)(?:pyvenv\.cfg|conda-meta/[^/]+|(?<=/)bin/activate)")
_ENVIRONMENT_PARTS = ("bin/", "Scripts/", "lib/python", "lib64", "conda-meta/", "pyvenv.cfg")


def folder_reason(name: str) -> str | None:
    return "installed packages" if name.endswith(".egg-info") else _FOLDERS.get(name)


def holds_secrets(name: str) -> bool:
    suffix = PurePosixPath(name).suffix.lower()
    return _SUFFIXES.get(suffix) == SECRETS or bool(_SECRET_NAME.fullmatch(name))


def is_litter(path: str) -> bool:
    """What an archiver or a file manager adds by itself."""
    parts = path.split("/")
    return "__MACOSX" in parts or parts[-1].startswith("._") or parts[-1] == ".DS_Store"


def environments(paths: Collection[str]) -> tuple[str, ...]:
    """Path prefixes of virtual environments. A name proves nothing: `env/` is often source."""
    prefixes: list[str] = []
    for folder in {mark[1] for path in paths if (mark := _ENVIRONMENT_MARK.fullmatch(path))}:
        # `python -m venv .` puts one among the source, as does `python -m venv env` in RL code.
        shared = not folder or any(re.fullmatch(rf"{re.escape(folder)}[^/]+\.py", p) for p in paths)
        prefixes += [folder + part for part in _ENVIRONMENT_PARTS] if shared else [folder]
    return tuple(sorted(prefixes))


def skip(path: str, environment_prefixes: tuple[str, ...]) -> tuple[str, str] | None:
    """What to list (the file, or the whole folder that it lies in) and why; None for evidence."""
    for prefix in environment_prefixes:
        if path.startswith(prefix):
            return (prefix if prefix.endswith("/") else path), _ENVIRONMENT
    *folders, name = path.split("/")
    for depth, folder in enumerate(folders, 1):
        if reason := folder_reason(folder):
            return "/".join(folders[:depth]) + "/", reason
    if name.startswith("._"):
        return path, "operating system or editor file"
    reason = _NAMES.get(name) or _SUFFIXES.get(PurePosixPath(name).suffix.lower())
    if holds_secrets(name):
        return path, SECRETS
    return (path, reason) if reason else None
