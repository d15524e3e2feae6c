import json
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_assets.corpus.candidates import read_repository
from rubric_assets.corpus.secrets import MASK, masked
from rubric_assets.errors import InputError
from tests.corpus.builders import write


def made_up(length, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(letters, k=length))


HEX, UPPER = "0123456789abcdef", string.ascii_uppercase + string.digits
KEYS = [
    f"sk-{made_up(48)}",
    f"sk-proj-{made_up(30)}_{made_up(31)}-{made_up(60)}",
    f"sk-ant-api03-{made_up(93)}",
    f"sk-{made_up(32, HEX)}",
    f"hf_{made_up(34, string.ascii_letters)}",
    f"ghp_{made_up(36)}",
    f"AKIA{made_up(16, UPPER)}",
    f"AIza{made_up(35)}",
    f"xoxb-1234567890-1234567890-{made_up(24)}",
    f"eyJ{made_up(30)}.eyJ{made_up(40)}.{made_up(43)}",
]


@pytest.mark.parametrize("key", KEYS)
@given(before=st.text(max_size=30), after=st.text(max_size=30))
def test_a_key_is_masked_wherever_it_stands(key, before, after):
    assert masked("a.py", f"{before} '{key}' {after}") == f"{before} '{MASK}' {after}"


@pytest.mark.parametrize(
    ("path", "line", "secret"),
    [
        ("a.py", 'wandb.login(key="%s")', made_up(40, HEX)),
        ("a.py", 'os.environ["WANDB_API_KEY"] = "%s"', made_up(40, HEX)),
        ("a.py", 'key = os.getenv("AZURE_API_KEY", "%s")', made_up(32, HEX)),
        ("a.py", 'p.add_argument("--api-key", type=str, default="%s")', made_up(25)),
        ("a.py", 'headers = {"Authorization": "Bearer %s"}', made_up(30)),
        ("a.py", 'connect(user="me", password="%s")', "hunter2!"),
        ("a.py", 'URL = "postgres://me:%s@db.example.org/x"', "hunter2"),
        ("a.py", 'AWS_SECRET_ACCESS_KEY = "%s"', f"{made_up(13)}/{made_up(26)}"),
        ("a.sh", "export TOGETHER_TOKEN=%s", made_up(64, HEX)),
        ("a.sh", "wandb login %s", made_up(40, HEX)),
        ("a.sh", "python run.py --api_key %s --seed 1", made_up(32)),
        ("a.yaml", "db_password: %s", "correcthorse"),
        ("a.json", '{"username": "me", "key": "%s"}', made_up(32, HEX)),
        ("a.py", 'deepseek_key = f"%s"', made_up(32, HEX)),
        ("a.py", 'API_KEY_PROD: Final[str] = "%s"', made_up(32)),
        ("a.py", 'API_KEY = (\n    "%s"\n)', made_up(48)),
        ("a.py", 'API_KEYS = [first, "%s"]', made_up(32)),
        ("a.py", 'get(url, auth=("me", "%s"))', "hunter2"),
        ("a.py", 'connect("Server=x;Uid=me;Pwd=%s;")', "hunter2"),
        ("src/secrets.py", 'MISTRAL = "%s"', made_up(32)),
        ("keys.json", '{"together": "%s"}', made_up(64, HEX)),
        ("a.yaml", "api_keys:\n  - %s\nseed: 1", made_up(32)),
        ("a.xml", "<password>%s</password>", "hunter2"),
        ("a.sh", "wandb login --relogin %s", made_up(40, HEX)),
        ("a.sh", "curl -s -u me:%s https://example.org", "hunter2"),
        ("a.sh", "sshpass -p %s ssh node", "hunter2"),
        ("a.json", '{"auths": {"a": {"auth": "%s"}}}', made_up(40)),
        ("a.json", '{"log": "key:\\n%s\\n"}', KEYS[0]),
    ],
)
def test_a_value_is_masked_by_its_name(path, line, secret):
    assert masked(path, line % secret) == line % MASK


@pytest.mark.parametrize(
    "line",
    [
        f'revision = "{made_up(40, HEX)}"; sha256 = "{made_up(64, HEX)}"',
        f'cache_key = "{made_up(32, HEX)}"',
        'pad_token = "<|endoftext|>"; token = "Ġthe"; eos_token="</s>"',
        'model_key = "meta-llama/Llama-2-7b-chat-hf"; key = "layer4.2.conv3.weight"',
        'api_key = os.environ["OPENAI_API_KEY"]; client = OpenAI(api_key=args.api_key2)',
        'api_key = "YOUR_API_KEY"; password = getpass(); hf_token = None',
        'key = jax.random.PRNGKey(0); secret = "key"; api_key="EMPTY"',
        f'run = "task-{made_up(32, HEX)}"; mask-rcnn-resnet50-fpn-coco-2017',
        'keys = ["resnet50imagenet1k_finetuned_v2"]; ckpt_key = "vit_b16_imagenet21k_384px"',
        "from x import hf_hub_download_with_progress_and_retries",
        'if line.startswith("-----BEGIN PRIVATE KEY-----"): return parse(line)',
    ],
)
def test_ordinary_code_is_left_alone(line):
    assert masked("a.py", line) == line


def test_a_private_key_is_masked_line_for_line():
    form = '"""-----BEGIN RSA PRIVATE KEY-----\n%s\n%s\n-----END RSA PRIVATE KEY-----"""\nx = 1'
    assert masked("a.py", form % (made_up(64), "Qw==")) == form % (MASK, MASK)


def test_no_secret_is_in_a_repository_and_each_is_listed(tmp_path):
    names = ".env.production prod.env .envrc a/id_ecdsa kaggle.json Secrets.yaml .aws/config"
    cell = {"cell_type": "code", "source": "print(key)", "outputs": [{"text": KEYS[4]}]}
    holding = {"run.py": f'k = "{KEYS[0]}"\n', "n.ipynb": json.dumps({"cells": [cell]})}
    plain = dict.fromkeys([".env.example", "secrets.py", "env.yaml", "tokens.txt"], "x")
    write(tmp_path, dict.fromkeys(names.split(), "hunter2") | holding | plain)
    repository = read_repository(tmp_path)
    assert set(repository.files) == {*holding, *plain}
    assert all(MASK in repository.files[path] for path in holding)
    assert len(repository.skipped) == len(names.split()) + len(holding)
    with pytest.raises(InputError, match="may hold secrets"):
        read_repository(tmp_path / "kaggle.json")


def test_a_passphrase_with_spaces_is_masked_and_a_prompt_for_one_is_not():
    assert "horse" not in masked("a.py", 'password = "correct horse battery staple"\n')
    asking = 'password = input("Enter the password: ")\nhelp = {"password": "Your password: "}\n'
    assert masked("a.py", asking) == asking
