import sys

import pytest
from absl.logging import get_absl_handler
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from rubric_assets.measures.lexical import best_rouge, rouge_matrices
from rubric_assets.measures.tokens import tokenize
from rubric_assets.rubric.reading import read_rubric
from tests.support.shared import DATA, needs_shared

# rouge-score's logger holds pytest's capture file, and closes it when Dagster sets up logging.
get_absl_handler().python_handler.setStream(sys.__stderr__)

SCORER = RougeScorer(["rouge1", "rougeL"], use_stemmer=True)
WORDS = ["the", "The", "trained", "training", "models", "1e-4", "ResNet-18", "α", "≥", "", "a_b"]
sentences = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)


def assert_equals_rouge_score(texts, references):
    matrices = rouge_matrices(texts, references)
    for i, text in enumerate(texts):
        for j, reference in enumerate(references):
            for name, expected in SCORER.score(reference, text).items():
                assert matrices[name][i, j] == pytest.approx(expected.fmeasure, abs=1e-12)


@given(st.lists(sentences, min_size=1, max_size=3), st.lists(sentences, min_size=1, max_size=3))
def test_equals_rouge_score(texts, references):
    assert_equals_rouge_score(texts, references)


def test_equals_rouge_score_on_english_with_symbols_and_accents():
    texts = [
        "The Fréchet distance is naïvely 3×10⁻⁴",
        "Set βt, λ₁ and ℓ2 to 0.5 µs",
        "xᵀWᵢ εθ",
        "!",
    ]
    assert_equals_rouge_score(texts, [*texts, "the frechet distance uses t and 2"])


@needs_shared
def test_real_criteria_are_tokenized_as_rouge_score_does():
    from rouge_score.tokenizers import DefaultTokenizer

    texts = {
        c.text for p in DATA.glob("checklists/*/*/rubrics.json") for c in read_rubric(p).criteria
    }
    unusual = [text for text in texts if not text.isascii()]
    assert unusual
    tokenizer = DefaultTokenizer(use_stemmer=True)
    assert [text for text in unusual if tokenize(text) != tokenizer.tokenize(text)] == []


@pytest.mark.parametrize(
    ("text", "reference", "expected"),
    [
        ("模型使用Adam训练", "模型使用SGD训练", 6 / 7),
        ("モデルを訓練", "モデルを評価", 4 / 6),
        ("모델을 학습", "모델이 학습", 4 / 5),
        ("Модель обучена на CIFAR", "модель проверена на CIFAR", 3 / 4),
        ("Το μοντέλο εκπαιδεύεται", "Το μοντέλο αξιολογείται", 2 / 3),
        ("मॉडल प्रशिक्षित है", "मॉडल तैयार है", 2 / 3),
        ("النموذج مدرب جيدا", "النموذج مختبر جيدا", 2 / 3),
        ("Le côté évalué", "Le cité évalué", 2 / 3),
        ("Le modèle", "Le mode\u0300le", 1),
        ("使用ＡＤＡＭ", "使用adam", 1),
        ("训练模型", "Оценка данных", 0),
    ],
)
def test_other_languages_count_their_own_words(text, reference, expected):
    assert best_rouge([text], [reference]) == pytest.approx(
        {"rouge1": expected, "rougeL": expected}
    )


def test_each_measure_takes_its_own_best_reference():
    scores = best_rouge(["a b c d", "x"], ["d c b a", "a b y z"])
    assert scores == pytest.approx({"rouge1": (1 + 0) / 2, "rougeL": (0.5 + 0) / 2})
