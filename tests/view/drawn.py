"""Reading our SVG back, and tables whose names try to be markup."""

import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = [
    "<script>window.hit=1</script>",
    "</script><img src=x onerror=window.hit=1>",
    "R&D &amp; 'co'",
    "$x^$ {{7*7}}",
    "back\\",
    "_青绿",
]


def texts(svg):
    return [element.text for element in ET.fromstring(svg).iter(f"{SVG}text")]


def hostile_table():
    """Every column, category and class has a hostile name, and each column is split on."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({name: rng.choice(HOSTILE, 400) for name in HOSTILE[:3]})
    X[HOSTILE[3]] = rng.random(400)
    codes = X.iloc[:, :3].isin(HOSTILE[:3]).sum(axis=1) + (X[HOSTILE[3]] > 0.5)
    return X, pd.Series(np.array(HOSTILE)[codes], name=HOSTILE[1])
