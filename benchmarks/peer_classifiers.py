"""One peer, as a whole process: `python peer_classifiers.py PEER TRAIN [TEST SCORES.npy]`.

It imports nothing of ours, so that it runs in an environment of the peer's own.
"""

import gzip
import json
import sys

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import MultiLabelBinarizer


def read(path: str) -> tuple[list[str], list[list[str]]]:
    with gzip.open(path) as lines:
        rows = [json.loads(line) for line in lines]
    return [f"{row['title']} {row['text']}" for row in rows], [row["labels"] for row in rows]


def main(peer: str, train: str, test: str = "", target: str = "") -> None:
    texts, labels = read(train)
    vectoriser = TfidfVectorizer()
    X = vectoriser.fit_transform(texts)
    Y = MultiLabelBinarizer(sparse_output=True).fit_transform(labels)
    if peer == "LinearSVC":
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.svm import LinearSVC

        scores = OneVsRestClassifier(LinearSVC()).fit(X, Y.toarray()).decision_function
    else:
        from libmultilabel.linear import train_thresholding

        np.random.seed(0)
        # Without a bias term, which is off by default, its macro-F1 is far lower.
        scores = train_thresholding(Y.astype(float), X, options="-B 1", verbose=False).predict_values
    if test:
        np.save(target, scores(vectoriser.transform(read(test)[0])))


if __name__ == "__main__":
    main(*sys.argv[1:])
