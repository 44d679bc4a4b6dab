import re
import string
import unicodedata

import numpy as np
import pandas as pd
import pytest

from tests.commands import run

QUICK = "fit loans.csv --prune none --max-depth 3 --no-save"


def width(text):
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


def test_the_log_tells_the_whole_story():
    log, summary = run(QUICK).out, run(QUICK, "--json").json()
    (right, missed), _ = summary["holdout"]["confusion"].values()
    for pattern in (
        r"Rows +2,000",
        r"Target +status \(the last column",
        r"Classes +good: 1,550 \(77\.5%\), bad: 450 \(22\.5%\)",
        r"Dates +applied",
        r"Blanks +income 6\.5%",
        r"Set aside +loan_id: ",
        r"Settings +criterion=gini, max_depth=3\n",
        r"Size +8 leaves, depth 3",
        rf"Accuracy +{100 * summary['holdout']['accuracy']:.1f}% \(95% interval",
        r"Baseline +77\.5% by always answering good",
        rf"bad +450 +[\d.]+% +[\d.]+% +{right} +{missed}\n",
        r"credit_score +[\d.]+% +█+",
        r"\[0\] all rows",
    ):
        assert re.search(pattern, log), pattern
    assert "last column" not in run(QUICK, "--target", "status").out


def test_times_are_listed_apart_from_numbers(tmp_path):
    rows = [f"{hour}:30,{hour % 5},{'ab'[hour > 11]}" for hour in range(24)]
    (tmp_path / "shifts.csv").write_text("\n".join(["start,size,kind", *rows]))
    log = run("fit --prune none --no-save", str(tmp_path / "shifts.csv")).out
    assert re.search(r"Numbers +size\n +Times +start\n", log)


def test_a_target_in_days_and_hours_is_learned_in_seconds(tmp_path):
    path, hours = str(tmp_path / "jobs.csv"), np.arange(60)
    pd.DataFrame({"size": hours % 30, "took": pd.to_timedelta(hours, "h")}).to_csv(
        path, index=False
    )
    assert "from 0 to 212" in run("fit --prune none --no-save", path, "--test", path).out


def test_regression_is_announced_and_judged_by_its_errors():
    log = run(QUICK, "--target", "amount").out
    assert re.search(r"Task +regression", log)
    assert re.search(r"RMSE .*\n +Baseline .* the mean", log)


def test_chinese_columns_line_up():
    melons = {"纹理": ["清晰", "模糊"] * 15, "好瓜": ["是", "不是好瓜"] * 15}
    pd.DataFrame(melons).to_csv("瓜.csv", index=False)
    log = run("fit 瓜.csv --prune none --no-save --lang zh").out
    lines = log.splitlines()
    top = next(at for at, line in enumerate(lines) if "查准率" in line)
    assert len({width(line) for line in lines[top : top + 3]}) == 1
    ours = set(re.findall(r"[A-Za-z]{2,}", log))
    assert ours <= {"csv", "target", "CART", "criterion", "gini", "ROC"}


@pytest.mark.parametrize(("n_classes", "n_columns"), [(26, 1000), (60, 30)])
def test_many_classes_and_columns_still_fit_a_screen(n_classes, n_columns):
    rng = np.random.default_rng(0)
    labels = [f"class {a}{b}" for a in "xyz" for b in string.ascii_lowercase][:n_classes]
    table = pd.DataFrame(rng.integers(0, 9, (300, n_columns))).add_prefix("column ")
    table.assign(label=rng.choice(labels, 300)).to_csv("wide.csv", index=False)
    log = run("fit wide.csv --prune none --max-depth 5 --no-save").out
    assert "Mistaken most for" in log
    assert max(map(width, log.splitlines())) <= 100
    assert len(log.splitlines()) < 110


@pytest.mark.parametrize(
    "line",
    [
        "fit odd.csv --prune none --no-save",
        "fit odd.csv --prune none --no-save --json",
        "show odd.json",
        "show odd.json --rules",
        "check odd.json odd.csv",
        "splits odd.csv --worked",
        "compare odd.csv",
    ],
)
def test_a_users_text_is_neither_markup_nor_an_escape(line):
    table = {"[red]a\x1b[2J\x9b": ["[/]", "\x1b[0m"] * 15, "[b]y:smile:": ["[/i]", "\x07{n}"] * 15}
    pd.DataFrame(table).to_csv("odd.csv", index=False)
    run("fit odd.csv --prune none --model odd.json")
    outcome = run(line)
    assert "[/i]" in outcome.out or "[/]" in outcome.out
    assert (outcome.out + outcome.err).replace("\n", "").isprintable()
