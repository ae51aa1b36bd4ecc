import itertools
import pickle

import numpy as np
import pytest
import tipoff
from scipy import ndimage, sparse, stats
from sklearn.cluster import DBSCAN
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances
from tipoff import mapper, persistence
from tipoff.cascades import Network

ANGLES = np.linspace(0, 2 * np.pi, 200, endpoint=False)
CIRCLE = np.column_stack([2 * np.cos(ANGLES), np.sin(ANGLES)])
COVER = {"bins": 5, "overlap": 0.3}


def clusters(graph):
    return sorted(node.tolist() for node in graph.nodes)


def test_a_circle_is_one_loop_with_any_clusterer():
    own = mapper.graph(
        CIRCLE, CIRCLE[:, 0], mapper.Dbscan(radius=0.2, min_points=2), cover=COVER
    )
    assert len(own.nodes) == len(own.edges) == 8
    assert set(own.components) == {0}
    for a, b, shared in own.edges:
        assert len(np.intersect1d(own.nodes[a], own.nodes[b])) == shared

    peer = DBSCAN(eps=0.2, min_samples=2)
    assert clusters(
        mapper.graph(CIRCLE, lambda x: x[:, 0], peer, cover=COVER)
    ) == clusters(own)
    assert len(mapper.graph(CIRCLE, PCA(1), peer, cover=COVER).edges) == 8
    peer.set_params(metric="precomputed")
    far = mapper.graph(
        pairwise_distances(CIRCLE), CIRCLE[:, 0], peer, precomputed=True, cover=COVER
    )
    assert clusters(far) == clusters(own)
    assert clusters(pickle.loads(pickle.dumps(own))) == clusters(own)
    assert own.export("graphml").count("<edge ") == 8


def test_a_python_clusterer_may_call_tipoff_mark_noise_or_raise():
    def nested(rows):
        inner = mapper.graph(
            rows, rows[:, 0], mapper.KMeans(clusters=1), cover={"bins": 1}
        )
        return np.where(rows[:, 1] > 0, inner.components, -1)

    graph = mapper.graph(CIRCLE, CIRCLE[:, 0], nested, cover=COVER)
    assert ((graph.components == 0) == (CIRCLE[:, 1] > 0)).all()
    with pytest.raises(ZeroDivisionError):
        mapper.graph(CIRCLE, CIRCLE[:, 0], lambda rows: 1 / 0)
    with pytest.raises(tipoff.InputError, match="integer label"):
        mapper.graph(CIRCLE, CIRCLE[:, 0], lambda rows: rows[:, 0])
    with pytest.raises(tipoff.SettingError, match="radius"):
        mapper.graph(CIRCLE, CIRCLE[:, 0], mapper.Dbscan(radius=-1))


def test_selection_keeps_the_far_cluster():
    values = np.r_[np.linspace(0, 1, 30), 10, 10.1]
    points, one = values[:, None], mapper.KMeans(clusters=1)
    for aim in ["highest", 4]:
        assert mapper.select(points, [(values, aim)], one, cover=COVER).tolist() == [
            30,
            31,
        ]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("direction", "sign"), [("sublevel", 1), ("superlevel", -1)])
def test_bars_count_the_components_that_scipy_labels(seed, direction, sign):
    field = np.random.default_rng(seed).normal(size=(9, 24))[:, ::2].T
    levels = np.linspace(-2, 2, 9)
    bars = persistence.diagrams(field, direction=direction)[0]
    counts = [
        ndimage.label(sign * field <= sign * at, np.ones((3, 3)))[1] for at in levels
    ]
    assert persistence.betti_curve(bars, levels, direction=direction).tolist() == counts
    assert (bars[:, 1] == sign * np.inf).sum() == 1


def every_matching(a, b):
    """The moves of each way to match bars with each other or with the diagonal."""
    for order in itertools.permutations([*b, *[None] * len(a)]):
        pairs = zip([*a, *[None] * len(b)], order, strict=True)
        kept = [[bar for bar in pair if bar is not None] for pair in pairs]
        yield np.array(
            [
                np.abs(pair[0] - pair[1]).max()
                if len(pair) == 2
                else np.ptp(pair[0]) / 2
                for pair in kept
                if pair
            ]
        )


@pytest.mark.parametrize("seed", range(5))
def test_distances_are_those_of_the_best_of_all_matchings(seed):
    rng = np.random.default_rng(seed)
    a, b = np.sort(rng.random((3, 2))), np.sort(rng.random((2, 2)))
    moves = list(every_matching(a, b))
    assert persistence.bottleneck(a, b) == pytest.approx(min(map(max, moves)))
    assert persistence.wasserstein(a, b, order=2) == pytest.approx(
        min(map(np.linalg.norm, moves))
    )
    matrix = persistence.distance_matrix([a, b, []], "wasserstein")
    assert matrix[0, 1:] == pytest.approx([min(map(sum, moves)), np.diff(a).sum() / 2])
    assert persistence.bottleneck(a, [[0, np.inf]]) == np.inf


def test_density_and_landscapes_follow_their_formulas():
    field, axes = persistence.density([[0.0, 1.0]], bandwidth=0.5, step=0.25, margin=1)
    each = [
        stats.norm.pdf(axis, at, 0.5) for axis, at in zip(axes, [0, 1], strict=True)
    ]
    assert field == pytest.approx(np.outer(*each))
    tents = persistence.landscapes([[0, 4], [1, 3]], [1, 2, 3], count=2)
    assert tents.tolist() == [[1, 2, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    "field", [[[1, np.nan]], [1j], np.ma.array([1, 2], mask=[0, 1]), 3, ["a"]]
)
def test_a_field_that_is_not_real_numbers_is_refused(field):
    with pytest.raises(tipoff.InputError):
        persistence.diagrams(field)


def test_spread_along_a_line_is_the_product_of_its_chances():
    line = Network.from_named_edges([("a", "b"), ("b", "c")], directed=True)
    line = pickle.loads(pickle.dumps(line))
    assert (line.names, line.arcs.tolist()) == (["a", "b", "c"], [[0, 1], [1, 2]])
    for chances, per in [([0.5, 0.2, 1], "agent"), ([0.5, 0.2], "arc")]:
        spread = line.spread(["a"], chances, per=per, runs=20_000)
        # Over four standard errors.
        assert spread.probabilities == pytest.approx([1, 0.5, 0.1], abs=0.015)
    with pytest.raises(tipoff.InputError, match="2 arcs"):
        line.spread(["a"], [0.5], per="arc")
    with pytest.raises(tipoff.InputError, match="no agent"):
        line.spread(["z"], 0.5)
    for row in [("a", None), ("a", np.nan), "ab"]:
        with pytest.raises(tipoff.InputError, match="row 0"):
            Network.from_named_edges([row])


@pytest.mark.parametrize("seed", range(3))
def test_a_certain_cascade_is_a_breadth_first_search(seed):
    edges = np.random.default_rng(seed).integers(30, size=(40, 2))
    graph = sparse.csr_matrix((np.ones(40), edges.T), shape=(30, 30))
    steps = sparse.csgraph.shortest_path(
        graph, directed=False, unweighted=True, indices=0
    )
    told = Network.from_edges(30, edges).trace([0], 1).to_pylist()
    reached = {agent: step for agent, step in enumerate(steps) if step < np.inf}
    assert {row["agent"]: row["round"] for row in told} == reached


def test_a_wave_has_one_loop():
    cloud = tipoff.persistence.delay_embedding(np.sin(np.arange(200) / 7), 2, 11)
    loops = tipoff.persistence.rips(cloud)[1]
    (length,) = np.diff(loops[np.diff(loops)[:, 0] > 0.1])[0]
    assert tipoff.persistence.landscape_norm(loops) == pytest.approx(
        length**2 / 4, 1e-3
    )
    assert tipoff.persistence.entropy([[0, 1], [2, 3]]) == pytest.approx(np.log(2))


@pytest.mark.parametrize("shape", [(60, 5), (5, 60)])
def test_standard_lenses_are_their_definitions(shape):
    points = np.random.default_rng(0).normal(size=shape)
    distances = pairwise_distances(points)
    scores = mapper.principal_components(points, 2)
    assert np.allclose(scores, PCA(2).fit_transform(points))
    cubes = (distances**3).mean(1)
    assert np.allclose(mapper.eccentricity(points, 3)[:, 0] ** 3, cubes)
    kernels = np.exp(-(distances**2) / 8).mean(1)
    assert np.allclose(mapper.density(distances, 2, "precomputed")[:, 0], kernels)
    graph = mapper.graph(points, scores, mapper.KMeans(clusters=1), bins=[3, 1])
    assert len(graph.nodes) <= 3
    assert "Share of &lt;b&gt;" in graph.page(labels=["<b>"] * len(points))
