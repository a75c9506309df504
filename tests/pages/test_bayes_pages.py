import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from support.lab_helpers import assert_page_contains


def test_bayes_theorem():
    sick, healthy = 0.01 * 0.9, 0.99 * 0.05
    total = sick + healthy
    assert_page_contains(
        "bayes-theorem", f"= {healthy:.4f}", f"{sick:.4f} / {total:.4f} = {sick / total:.3f}"
    )
    assert_page_contains("bayes-theorem", f"{1 / 60 / (1 / 60 + 1 / 20):.2f} and 0.75")


def test_naive_bayes():
    apple, pear = 0.6 * 0.5 * 0.1, 0.4 * 0.75 * 0.8
    total = apple + pear
    assert_page_contains(
        "naive-bayes", f"= {apple:.2f}", f"{pear:.2f} / {total:.2f} = {pear / total:.3f}"
    )


def test_multinomial_naive_bayes():
    model = MultinomialNB(alpha=0, class_prior=[0.75, 0.25]).fit([[1, 2, 97], [4, 1, 95]], [0, 1])
    ham, spam = np.exp(model.predict_joint_log_proba([[2, 1, 0]])[0])
    assert_page_contains(
        "multinomial-naive-bayes", f"{ham:.7f}", f"{spam:.7f}", f"= {spam / (ham + spam):.3f}"
    )


def test_laplace_smoothing():
    smoothed = np.exp(MultinomialNB().fit([[5, 2, 0]], [1]).feature_log_prob_[0])
    for count, probability in zip((5, 2, 0), smoothed, strict=True):
        assert_page_contains(
            "laplace-smoothing", f"{count}/7 = {count / 7:.3g} {count + 1}/10 = {probability:.1f}"
        )


def test_tf_idf():
    model = TfidfVectorizer().fit(["the prize", "the", "the"])
    prize, the = model.transform(["the prize"]).toarray()[0]
    assert_page_contains(
        "tf-idf", f"the {the:.3f}, prize {prize:.3f}", f"= {np.hypot(*model.idf_):.3f}"
    )
    assert_page_contains("tf-idf", *(f"+ 1) = {idf:.3f}" for idf in model.idf_))


def test_n_grams():
    ngrams = CountVectorizer(ngram_range=(1, 3)).build_analyzer()("claim your free prize")
    assert_page_contains("n-grams", *ngrams, f"= {len(ngrams)} features")
