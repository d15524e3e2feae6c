from itertools import product

import pytest
from pydantic import ValidationError

from rubric_assets.generation.options import GenerateOptions


def settings(*listed, models=("writer",)):
    return GenerateOptions.model_validate({"models": models, "settings": listed}).settings


def names(*listed, **given):
    return [setting.name for setting in settings(*listed, **given)]


def test_the_study_settings_are_cumulative():
    found = [
        (s.example, s.scaffold, s.skill) for s in settings("direct", "Example", "scaffold", "skill")
    ]
    assert found == [(0, 0, 0), (1, 0, 0), (1, 1, 0), (1, 1, 1)]


def test_every_mix_of_switches_has_its_own_name():
    mixes = [
        dict(zip(("example", "scaffold", "skill"), on, strict=True))
        for on in product([False, True], repeat=3)
    ]
    assert names(*mixes) == [
        *("direct", "skill-only", "scaffold-only", "scaffold+skill"),
        *("example", "example+skill", "scaffold", "skill"),
    ]


def test_a_setting_given_twice_is_written_once():
    assert names("example", {"example": True}) == ["example"]


def test_refined_follows_its_base():
    assert names("refined", "skill", "extract") == ["skill", "refined", "extract"]
    assert names("refined-extract", "direct") == ["extract", "refined-extract", "direct"]
    assert not settings("refined", models=())[-1].needs_model


def test_defaults_depend_on_whether_there_is_a_model():
    assert [s.name for s in GenerateOptions().settings] == ["extract"]
    assert len(GenerateOptions(models=["writer"]).settings) == 5


def test_options_survive_a_round_trip():
    options = GenerateOptions(models=["w"], settings=["refined", {"scaffold": True}])
    assert GenerateOptions.model_validate_json(options.model_dump_json()) == options
    assert "scaffold+skill" in str(GenerateOptions.model_json_schema())


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"models": ["w"], "settings": ["scafold"]}, "did you mean 'scaffold'"),
        ({"models": ["w"], "settings": [{"skil": True}]}, "'skil'; a setting has the keys example"),
        ({"settings": ["direct"]}, "needs a model"),
        ({"example": {"size": 3}}, "either a `paper` or a `file`"),
        ({"skill": {"file": ".", "paper": "p"}}, "either a `file`"),
    ],
)
def test_mistakes_are_named(section, message):
    with pytest.raises(ValidationError, match=message):
        GenerateOptions.model_validate(section)


def test_a_prompt_of_ones_own_is_read_beside_the_spec(tmp_path):
    (tmp_path / "mine.txt").write_bytes("Cover $\\alpha$.\r\n".encode("utf-8-sig"))
    mine = {"name": "mine", "prompt": "mine.txt"}

    def read(*listed):
        section = {"models": ["w"], "settings": listed}
        return GenerateOptions.model_validate(section, context={"folder": tmp_path})

    options = read(mine | {"scaffold": True})
    assert [(s.name, s.prompt, s.scaffold) for s in options.settings] == [
        ("mine", "Cover $\\alpha$.", True)
    ]
    assert GenerateOptions.model_validate_json(options.model_dump_json()) == options
    for listed, message in [
        ([{"prompt": "mine.txt"}], "both a `name` and a `prompt`"),
        ([mine | {"name": "Direct"}], "reserved"),
        ([mine | {"name": "a/b"}], "letters, digits"),
        ([mine | {"prompt": "absent.txt"}], "does not exist"),
        ([mine, mine | {"example": True}], "two different settings"),
    ]:
        with pytest.raises(ValidationError, match=message):
            read(*listed)
