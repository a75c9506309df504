import pytest

from mlscope.content.concepts import scope, search
from mlscope.content.concepts.page import Card, Page
from mlscope.content.concepts.scope import describe_uncovered_subject
from mlscope.content.concepts.search import SearchIndex

PAGES = [
    Page("gain", "Information gain", "", "The fall in entropy, [see](tree:zebra=1)."),
    Page("entropy", "Entropy", "", "How mixed labels are."),
    Page("adjusted", "Adjusted R²", "", "It charges for each term."),
    Page("r-squared", "R²", "", "The share explained."),
    Page("out-of-bag", "Out-of-bag error", "", "Unseen rows.", aliases=("OOB",)),
    Page("knn", "k-nearest neighbors", "", "No regularization."),
]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("entropy", "entropy card gain"),
        ("ENTR", "entropy card gain"),
        ("entorpy", "entropy card gain"),
        ("infromat", "gain"),
        ("r2", "r-squared adjusted"),
        ("oob", "out-of-bag"),
        ("outofbag", "out-of-bag"),
        ("neighbours", "knn"),
        ("regularisation", "knn"),
        ("cafe", "mine"),
        ("熵", "card"),
        ("the fall", "gain"),
        ("zebra", ""),
        (" [(", ""),
    ],
)
def test_ranking(monkeypatch, query, expected):
    monkeypatch.setattr(search, "load_all_pages", lambda: PAGES)
    index = SearchIndex(
        [Page("mine", "Café", "", "")], [Card("card", "Unit of entropy?", "信息熵")]
    )
    assert " ".join(item.id for item in index.search(query)) == expected


def test_the_best_of_many_cards_comes_first():
    cards = [Card(str(n), f"Quokka number {n}", "a") for n in range(200)]
    index = SearchIndex(cards=[*cards, Card("x", "Quokka", "a")])
    assert [card.id for card in index.search("quokka", limit=3)] == ["x", "0", "1"]


def test_subjects_outside_the_syllabus():
    assert all(
        map(describe_uncovered_subject, ["CNNs", "what is an lstm", "ranking", "transformers"])
    )
    assert not any(map(describe_uncovered_subject, ["", "mean", "organ", "k-means", "PCA", "SVM"]))


def test_a_page_name_that_contains_an_uncovered_subject_is_covered(monkeypatch):
    page = Page("time-series-split", "Time series split", "", "")
    monkeypatch.setattr(scope, "load_all_pages", lambda: [page])
    assert not describe_uncovered_subject("what is a time-series split?")
    assert describe_uncovered_subject("time series")


@pytest.fixture(scope="module")
def course_index():
    return SearchIndex()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("L1 vs L2", "lasso"),
        ("how do I handle imbalanced data", "class-imbalance"),
        ("precision-recall tradeoff", "precision-recall-tradeoff"),
        ("bias variance tradeoff", "variance"),
        ("supervised", "supervised-learning"),
        ("What is machine learning?", "machine-learning"),
        ("what is overfitting and how do I prevent it", "overfitting"),
        ("why do we scale features", "scaling"),
        ("how to choose k in knn", "k-nearest-neighbors"),
        ("regularisation", "ridge"),
    ],
)
def test_a_question_finds_its_page(course_index, query, expected):
    assert course_index.search(query)[0].id == course_index.find_best_page(query).id == expected


@pytest.mark.parametrize(
    "query",
    ["SHAP", "banana", "quantum computing", "graph database model", "how to bake bread", ""],
)
def test_an_unrelated_query_finds_nothing(course_index, query):
    assert course_index.search(query) == []
    assert course_index.find_best_page(query) is None


def test_cross_entropy_is_not_taken_for_entropy(course_index):
    assert "cross-entropy" in course_index.find_best_page("cross entropy").aliases


def test_a_typo_is_listed_but_is_not_the_answer(course_index):
    assert course_index.search("entropi")[0].id == "entropy"
    assert course_index.find_best_page("entropi") is None


def test_a_word_in_passing_is_listed_but_is_not_the_answer(course_index):
    assert [page.id for page in course_index.search("golfer")] == ["gradient-boosting"]
    assert course_index.find_best_page("golfer") is None


def test_notes_on_an_uncovered_subject_are_still_found():
    index = SearchIndex(cards=[Card("mine", "What is an LSTM?", "A recurrent network")])
    assert [item.id for item in index.search("lstm")] == ["mine"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SVD", "singular-value-decomposition"),
        ("SVD++", "svd-plus-plus"),
        ("k-means", "k-means"),
        ("k-means++", "k-means-plus-plus"),
    ],
)
def test_plus_signs_distinguish_two_names(query, expected):
    assert SearchIndex().search(query)[0].id == expected
