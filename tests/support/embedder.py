"""A stand-in for the embedding model, for tests of the logic around it."""

from sklearn.feature_extraction.text import HashingVectorizer


class WordEmbedder:
    """The cosine of two texts is the overlap of their words."""

    name = "words"

    def embed(self, texts):
        vectorizer = HashingVectorizer(n_features=2048, binary=True, alternate_sign=False)
        return vectorizer.transform(list(texts) or [""]).toarray().astype("float32")[: len(texts)]
