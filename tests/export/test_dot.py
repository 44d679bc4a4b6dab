import json
import shutil
import subprocess

import numpy as np
import pytest

from hornbeam import DecisionTreeClassifier
from tests.explain.tables import every_learner, fitted
from tests.view.drawn import HOSTILE, hostile_table, texts

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def graphviz(text, kind):
    run = subprocess.run(["dot", f"-T{kind}"], input=text.encode(), capture_output=True, check=True)
    return run.stdout.decode()


@needs_graphviz
@every_learner
def test_graphviz_reads_the_same_tree(learner):
    model, _, _ = fitted(learner, 0, n=100)
    graph = json.loads(graphviz(model.to_dot(), "dot_json"))
    names = [int(node["name"]) for node in graph["objects"]]
    parents = {names[edge["head"]]: names[edge["tail"]] for edge in graph["edges"]}
    assert parents == dict(enumerate(model.tree_.parent.tolist()[1:], start=1))


@needs_graphviz
def test_hostile_names_come_out_of_graphviz_intact():
    model = DecisionTreeClassifier().fit(*hostile_table())
    assert set(HOSTILE[:5]) <= set(texts(graphviz(model.to_dot(), "svg")))


def test_edges_carry_the_answers_and_the_route_of_blanks():
    model = DecisionTreeClassifier().fit([[1], [2], [np.nan], [9]], ["a", "a", "b", "b"])
    assert '0 -> 1 [label="≤ 5",' in model.to_dot()
    assert '0 -> 2 [label="> 5 or missing •",' in model.to_dot()


def test_a_deep_tree_is_written_whole():
    model = DecisionTreeClassifier().fit(np.arange(5000.0)[:, None], np.arange(5000) % 2)
    assert model.to_dot().count(" -> ") == 9998
