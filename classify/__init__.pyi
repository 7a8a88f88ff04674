from .learning.estimator import TextClassifier as TextClassifier
from .recommending.ensemble import EnsembleRecommender as EnsembleRecommender
from .recommending.ensemble import search_weights as search_weights
from .recommending.folders import FolderRecommender as FolderRecommender
from .recommending.posts import Post as Post
from .recommending.posts import Suggestion as Suggestion
from .recommending.tags import TagRecommender as TagRecommender
