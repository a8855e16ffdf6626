"""The packages work in a bot as people write them, and give what they give outside."""

import json
import re
import shutil
import textwrap
from pathlib import Path

import psutil
import pytest

from arena.errors import MachineError
from arena.referee.faults import Limits
from arena.referee.runner import BotRunner
from arena.sandbox.process import MB
from tests.support import PLAIN, play, write_bot

pytestmark = pytest.mark.slow

TRAIN = """
    import json, pickle, warnings
    import joblib, numpy as np, torch
    from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.neural_network import MLPClassifier

    warnings.simplefilter("ignore")
    X = np.random.default_rng(0).random((300, 4))
    y, asked, answers = X.sum(axis=1) > 2, np.full((1, 4), 0.5), {}
    for name, model, compress in [
        ("forest", RandomForestClassifier(10, n_jobs=-1), 0),
        ("forest4", RandomForestClassifier(10, n_jobs=4), 3),
        ("mlp", MLPClassifier(max_iter=20), 0),
        ("neighbours", KNeighborsClassifier(algorithm="brute", n_jobs=-1), 0),
        ("boosted", HistGradientBoostingClassifier(max_iter=10), 0),
    ]:
        answers[name] = model.fit(X, y).predict_proba(asked)[0, 1]
        joblib.dump(model, f"{name}.joblib", compress=compress)
    with open("boosted.pkl", "wb") as file:
        pickle.dump(model, file)

    net = torch.nn.Sequential(torch.nn.Linear(4, 256), torch.nn.ReLU(), torch.nn.Linear(256, 1))
    x = torch.full((1, 4), 0.5)
    net(x).backward()
    answers |= {"net": net(x).item(), "gradient": net[0].weight.grad.sum().item()}
    torch.save(net.state_dict(), "net.pt")
    torch.jit.trace(net, x).save("script.pt")
    torch.onnx.export(net, x, "net.onnx", input_names=["x"], dynamo=False)
    with open("answers.json", "w") as file:
        json.dump(answers, file)
"""
NET = """
import torch
from torch import nn
net = nn.Sequential(nn.Linear(4, 256), nn.ReLU(), nn.Linear(256, 1))
net.load_state_dict(torch.load("net.pt"))
x = torch.full((1, 4), 0.5)
"""
PREDICT = "return model.predict_proba([[0.5] * 4])[0, 1]"
RUN = 'return session.run(None, {"x": [[0.5] * 4]})[0].item()'
# Each has its data file, what it does at its start and on every move, and what that must give.
BOTS = {
    "binom": (None, "", "from scipy.stats import binom\nreturn binom.sf(1, 3, 0.5)", 0.5),
    "linprog": (
        None,
        "from scipy.optimize import linprog",
        "return linprog([-1, -2], A_ub=[[1, 1]], b_ub=[4], bounds=(0, 3)).fun",
        -7,
    ),
    **{
        name: (
            f"{name}.joblib",
            f"import joblib\nmodel = joblib.load('{name}.joblib')",
            PREDICT,
            name,
        )
        for name in ("forest", "forest4", "mlp", "neighbours", "boosted")
    },
    "pickled": (
        "boosted.pkl",
        "import pickle",
        f"model = pickle.load(open('boosted.pkl', 'rb'))\n{PREDICT}",
        "boosted",
    ),
    "onnx": (
        "net.onnx",
        "import onnxruntime\nsession = onnxruntime.InferenceSession('net.onnx')",
        RUN,
        "net",
    ),
    "onnx with threads": (
        "net.onnx",
        "import onnxruntime as ort\noptions = ort.SessionOptions()\n"
        "options.intra_op_num_threads = 4\n"
        "session = ort.InferenceSession('net.onnx', options, providers=['CPUExecutionProvider'])",
        RUN,
        "net",
    ),
    "state_dict": ("net.pt", NET, "return net(x).item()", "net"),
    "torch with threads": (
        "net.pt",
        f"{NET}torch.set_num_threads(4)\ntorch.set_num_interop_threads(4)",
        "nn.Conv1d(4, 64, 3)(torch.ones(64, 4, 32))\nreturn net(x.repeat(2000, 1))[0].item()",
        "net",
    ),
    "jit": (
        "script.pt",
        "import torch\nnet = torch.jit.load('script.pt')",
        "return net(torch.full((1, 4), 0.5)).item()",
        "net",
    ),
    "backward": (
        "net.pt",
        NET,
        "optimiser = torch.optim.Adam(net.parameters(), lr=0)\noptimiser.zero_grad()\n"
        "net(x).backward()\noptimiser.step()\nreturn net[0].weight.grad.sum().item()",
        "gradient",
    ),
    "all four": (
        "net.pt",
        f"import onnxruntime, scipy.stats, sklearn.ensemble{NET}torch.optim.SGD(net.parameters())",
        "return net(x).item()",
        "net",
    ),
}


@pytest.fixture(scope="session")
def models(python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    python(TRAIN, folder)
    return folder


@pytest.mark.parametrize("name", BOTS)
def test_a_model_gives_its_answer(name, models, runner, request):
    data, start, move, answer = BOTS[name]
    think = f"def think():\n{textwrap.indent(move, '    ')}\n"
    turn = "def play(view):\n    print(float(think()))\n    return sound(view)"
    folder = write_bot(f"{start}\n{think}{turn}", "entry/bot.py").parent
    if data:
        shutil.copy(models / data, folder)
    played = play(folder, runner=runner, games=1)
    assert played.faults == []
    lines = played.log.splitlines()
    expected = json.loads((models / "answers.json").read_text()).get(answer, answer)
    numbers = [float(line) for line in lines if re.fullmatch(r"[-\d.e]+", line)]
    assert numbers
    assert numbers == pytest.approx([expected] * len(numbers), abs=1e-4)
    if name != "jit":  # PyTorch says that it is deprecated.
        assert len(numbers) == len(lines), "A package has complained in the bot's log."


@pytest.mark.parametrize("module", ["scipy.stats", "sklearn.ensemble", "onnxruntime", "torch"])
def test_a_package_is_there_before_the_bot_starts_and_shares_nothing(module, sandbox):
    limits = Limits(packages=("onnxruntime", "scikit-learn", "torch"))
    source = f"import sys\nprint({module!r} in sys.modules)\nimport {module}\n{PLAIN}"
    others, seen = set(psutil.Process().children(recursive=True)), []

    def look(_):
        for process in set(psutil.Process().children(recursive=True)) - others:
            shares = " rw-s " in Path(f"/proc/{process.pid}/maps").read_text()
            seen.append((process.num_threads(), process.open_files(), shares))

    with BotRunner(limits, sandboxed=True) as runner:
        # With so small a budget, it looks in mid-game, at the bots and at their templates.
        played = play(source, runner=runner, games=1, budget=1e-9, overran=look)
    assert len(seen) >= 4
    assert seen == [(1, [], False)] * len(seen)
    assert played.log == "True\n"
    assert played.result.seats[1].peak_bytes < 40 * MB


def test_draws_and_kernels_are_the_same_with_and_without_the_sandbox(sandbox):
    source = """
        import torch
        from scipy.stats import norm
        print(torch.rand(1).item(), norm.rvs(), torch.backends.cpu.get_cpu_capability())
        def play(view):
            print(torch.rand(1).item(), norm.rvs())
            return sound(view)
    """
    confined, free = (
        play(source, sandboxed=on, packages=("scipy", "torch")) for on in (True, False)
    )
    assert confined.faults == []
    assert confined.log == free.log


def test_too_little_memory_for_a_package_is_the_organisers_error(sandbox):
    with pytest.raises(MachineError, match=r"torch takes \d+ MB to import, and a bot may use 100"):
        play(f"import torch\n{PLAIN}", packages=("torch",), memory_mb=100)
