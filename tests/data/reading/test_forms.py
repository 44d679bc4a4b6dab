"""One table, saved in every ordinary way, is read as the same table, whether short or long."""

import codecs
import csv
import gzip
import io
import os
import sys
import threading
import unicodedata

import numpy as np
import pandas as pd
import pytest

from hornbeam.data.reading import read_table

SHORT, LONG = 30, 1300


def make_table(n_rows):
    random = np.random.default_rng(n_rows)
    amount = random.integers(-2_000_000, 9_000_000, n_rows) / 100
    amount[3::17] = np.nan
    seconds = random.integers(0, 10**8, n_rows).astype("timedelta64[s]")
    seen = (np.datetime64("2021-01-01") + seconds).astype("datetime64[us]")
    return pd.DataFrame(
        {
            "city": pd.Categorical(random.choice(["São Paulo", "Malmö", "Köln"], n_rows)),
            "joined": seen.astype("datetime64[D]").astype("datetime64[us]"),
            "seen": seen,
            "amount": amount,
            "rate": random.integers(1, 999, n_rows) / 1000,
            "count": random.integers(0, 50_000, n_rows),
            "active": pd.Categorical(random.random(n_rows) < 0.5),
            "label": pd.Categorical(random.choice(["yes", "no"], n_rows)),
        }
    )


@pytest.fixture(params=[SHORT, LONG], ids=["short", "long"], scope="module")
def table(request):
    return make_table(request.param)


def text(table, **options):
    return table.to_csv(index=False, **options)


def respelled(table, name, spell, **options):
    cells = [spell(cell) if pd.notna(cell) else "" for cell in table[name]]
    return text(table.assign(**{name: cells}), **options)


def inserted(table, at, *new):
    lines = text(table).splitlines()
    at = len(lines) if at is None else at % len(lines)
    return "\n".join([*lines[:at], *new, *lines[at:]]) + "\n"


def dated(table, form):
    return respelled(table, "joined", lambda day: day.strftime(form))


def amounts(table, spell, **options):
    return respelled(table, "amount", spell, **options)


def swapped(number, thousands):
    return f"{number:,.2f}".translate(str.maketrans({",": thousands, ".": ","}))


def aligned(table, gap):
    rows = list(csv.reader(io.StringIO(text(table, na_rep="?"))))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join(gap.join(map(str.rjust, row, widths, strict=True)) + "\n" for row in rows)


def markdown(table):
    header, *rows = text(table, sep="|").splitlines()
    lines = [header, "|".join(["---"] * table.shape[1]), *rows]
    return "".join(f"| {line.replace('|', ' | ')} |\n" for line in lines)


def arff(table):
    kinds = ["{'São Paulo',Malmö,Köln}", "date", "date", "real", "NUMERIC", "integer"]
    kinds += ["{True,False}", "{yes, no}"]
    lines = [f"@ATTRIBUTE '{name}'\t{kind}" for name, kind in zip(table, kinds, strict=True)]
    rows = text(table, header=False, na_rep="?", quotechar="'", quoting=csv.QUOTE_NONNUMERIC)
    return "\n".join(["% It's a comment", "@relation loans", "", *lines, "@data", rows, "% end"])


def workbook(table, **options):
    file = io.BytesIO()
    table.to_excel(file, index=False, engine="xlsxwriter", **options)
    return file.getvalue()


def json_lines(table):
    return table.to_json(orient="records", lines=True, date_format="iso")


HEADER = "city,joined,seen,amount,rate,count,active,label"
FORMS = {
    "plain": text,
    "crlf": lambda t: text(t, lineterminator="\r\n"),
    "cr": lambda t: text(t, lineterminator="\r"),
    "cr below a title": lambda t: "Loans\r\r\r" + text(t, lineterminator="\r"),
    "doubled cr": lambda t: text(t, lineterminator="\r\r\n"),
    "bom before a quote": lambda t: text(t, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "mixed line ends": lambda t: text(t).replace("yes\n", "yes\r\n"),
    "no final line end": lambda t: text(t).rstrip(),
    "bom": lambda t: text(t).encode("utf-8-sig"),
    "utf-16": lambda t: text(t, sep="\t").encode("utf-16"),
    "utf-16 big-endian": lambda t: codecs.BOM_UTF16_BE + text(t).encode("utf-16-be"),
    "utf-16 without a bom": lambda t: text(t).encode("utf-16-le"),
    "cp1252": lambda t: text(t).encode("cp1252"),
    "separate accents": lambda t: unicodedata.normalize("NFD", text(t)),
    "no-break spaces": lambda t: text(t).replace("São ", "São\xa0"),
    "semicolons": lambda t: text(t, sep=";"),
    "tabs": lambda t: text(t, sep="\t"),
    "pipes": lambda t: text(t, sep="|"),
    "spaces": lambda t: text(t, sep=" ", na_rep="NA"),
    "aligned": lambda t: aligned(t, "  "),
    "markdown": markdown,
    "all quoted": lambda t: text(t, quoting=csv.QUOTE_ALL),
    "single quotes": lambda t: text(t, quoting=csv.QUOTE_ALL, quotechar="'"),
    "space after commas": lambda t: text(t).replace(",", ", "),
    "spaces around commas": lambda t: text(t).replace(",", " , "),
    "spaces around quotes": lambda t: text(t, quoting=csv.QUOTE_ALL).replace(",", " , "),
    "trailing commas": lambda t: text(t).replace("\n", ",\n"),
    "trailing comma in the header": lambda t: text(t).replace("\n", ",\n", 1),
    "trailing commas in the rows": lambda t: text(t).replace("\n", ",\n").replace(",\n", "\n", 1),
    "empty first column": lambda t: "".join("," + line for line in text(t).splitlines(True)),
    "excel's sep line": lambda t: "sep=;\n" + text(t, sep=";"),
    "title": lambda t: inserted(t, 0, "Loans, as of March", ""),
    "padded title": lambda t: inserted(t, 0, "Loans,,,,,,,", ",,,,,,,"),
    "export details": lambda t: inserted(t, 0, "Exported,2024-06-04", "Rows,30", ""),
    "comments": lambda t: inserted(t, 0, "# Source: the bank's ledger", "# Draft"),
    "group names": lambda t: inserted(t, 0, "Who,When,When,Money,Money,Money,Now,Now"),
    "units": lambda t: inserted(t, 1, ",,UTC,EUR,share,pieces,,"),
    "blank line": lambda t: inserted(t, -2, ""),
    "line of spaces": lambda t: inserted(t, -2, "   "),
    "empty row": lambda t: inserted(t, -2, ",,,,,,,"),
    "empty rows below": lambda t: inserted(t, None, ",,,,,,,", ",,,,,,,", "", ""),
    "repeated header": lambda t: inserted(t, -2, HEADER),
    "joined files": lambda t: inserted(t, -2, "\ufeff" + HEADER),
    "second block": lambda t: inserted(t, -2, ",,,,,,,", "Branch B,,,,,,,", HEADER),
    "totals": lambda t: inserted(t, None, "Total,,,123456.78,15.2,99999,,"),
    "footer": lambda t: inserted(t, None, ",,,,,,,", "Source: the ledger,,,,,,,"),
    "code fence": lambda t: f"```csv\n{text(t)}```\n",
    "padded names": lambda t: text(t).replace(HEADER, HEADER.replace(",", "  ,") + " "),
    "padded labels": lambda t: text(t).replace("yes\n", "yes  \n", 3),
    "labels in capitals": lambda t: text(t).replace("yes\n", "YES\n", 3),
    "labels with a full stop": lambda t: text(t).replace("yes\n", "yes.\n", 3),
    "full-width letters": lambda t: text(t).replace("yes\n", "ｙｅｓ\n", 3),
    "truth in capitals": lambda t: text(t).replace("True", "TRUE").replace("False", "FALSE"),
    **{
        f"missing as {mark}": lambda t, mark=mark: text(t, na_rep=mark)
        for mark in ["NA", "N/A", "?", "NULL", "nan", "None", "-", ".", "#N/A", " ", "Null"]
    },
    "decimal commas": lambda t: text(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: text(t, decimal=","),
    "thousands commas": lambda t: amounts(t, "{:,.2f}".format),
    "whole thousands": lambda t: respelled(t, "count", "{:,}".format),
    "thousands points": lambda t: amounts(t, lambda x: swapped(x, "."), sep=";", decimal=","),
    "thousands spaces": lambda t: amounts(t, lambda x: swapped(x, "\u202f"), sep=";", decimal=","),
    "thousands apostrophes": lambda t: amounts(t, lambda x: f"{x:,.2f}".replace(",", "'")),
    "whole thousands points": lambda t: respelled(
        t, "count", lambda n: f"{n:,}".replace(",", "."), sep=";", decimal=","
    ),
    "dollars": lambda t: amounts(t, lambda x: f"{'-' * (x < 0)}${abs(x):,.2f}"),
    "euros": lambda t: amounts(t, lambda x: swapped(x, ".") + " €", sep=";", decimal=","),
    "units in the cells": lambda t: amounts(t, "{} kg".format),
    "percent": lambda t: respelled(t, "rate", "{:.1%}".format),
    "brackets": lambda t: amounts(t, lambda x: f"({-x})" if x < 0 else x),
    "trailing minus": lambda t: amounts(t, lambda x: f"{-x}-" if x < 0 else x),
    "typographic minus": lambda t: amounts(t, lambda x: str(x).replace("-", "−")),
    "exponents": lambda t: amounts(t, "{:.10E}".format),
    "whole numbers with a point": lambda t: respelled(t, "count", float),
    **{
        f"dates as {form}": lambda t, form=form: dated(t, form)
        for form in [
            *("%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%m-%Y", "%Y/%m/%d"),
            *("%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y", "%Y年%m月%d日"),
        ]
    },
    "times with a T": lambda t: respelled(t, "seen", pd.Timestamp.isoformat),
    "twelve hours": lambda t: respelled(t, "seen", "{:%m/%d/%Y %I:%M:%S %p}".format),
    "gzip": lambda t: gzip.compress(text(t).encode()),
    "gzip of cp1252": lambda t: gzip.compress(text(t, sep=";").encode("cp1252")),
    "arff": arff,
    "json lines": json_lines,
    "json array": lambda t: t.to_json(orient="records", date_format="iso", indent=2),
    "gzip of json lines": lambda t: gzip.compress(json_lines(t).encode()),
    "parquet": lambda t: t.to_parquet(),
    "parquet with an index": lambda t: t.set_axis(t.index[::-1].to_numpy()).to_parquet(),
    "parquet of text": lambda t: t.astype({"joined": "str", "amount": "str"}).to_parquet(),
    "gzip of parquet": lambda t: gzip.compress(t.to_parquet()),
    "xlsx": workbook,
    "xlsx away from the corner": lambda t: workbook(t, startrow=3, startcol=2),
}


def assert_same(read, table):
    pd.testing.assert_frame_equal(read, table, check_exact=True)


@pytest.mark.parametrize("form", FORMS)
def test_form_is_read_as_the_table(form, table, saved):
    assert_same(read_table(saved(FORMS[form](table))), table)


def test_a_plain_file_needs_no_notes(table, saved):
    assert read_table(saved(text(table))).attrs["notes"] == []


@pytest.mark.parametrize(
    "form",
    ["title", "units", "repeated header", "totals", "footer", "labels in capitals", "percent"],
)
def test_what_is_skipped_or_reinterpreted_is_noted(form, table, saved):
    assert read_table(saved(FORMS[form](table))).attrs["notes"]


def test_without_a_header_the_columns_are_numbered(table, saved):
    read = read_table(saved(text(table, header=False).encode("utf-8-sig")))
    assert_same(read, table.set_axis([f"x{at}" for at in range(8)], axis=1))
    assert "--header" in read.attrs["notes"][0]


@pytest.mark.parametrize("form", ["plain", "gzip", "parquet", "xlsx"])
def test_standard_input_is_read_like_a_file(form, table, monkeypatch):
    content = FORMS[form](table)
    piped = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
    assert_same(read_table("-"), table)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_a_pipe_is_read_only_once(table, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    writer = threading.Thread(target=pipe.write_bytes, args=[text(table).encode()])
    writer.start()
    assert_same(read_table(pipe), table)
    writer.join()


@pytest.mark.parametrize("form", ["plain", "parquet"])
def test_a_file_name_is_neither_a_pattern_nor_a_format(form, table, saved):
    saved(FORMS[form](table[:5]), "贷款 a.gz")
    assert_same(read_table(saved(FORMS[form](table), "贷款 [a].gz")), table)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-16"])
def test_chinese_is_decoded(encoding, saved):
    read = read_table(saved("色泽,密度,好瓜\n青绿,0.697,是\n乌黑,0.774,否\n".encode(encoding)))
    assert read.to_dict("list") == {
        "色泽": ["青绿", "乌黑"],
        "密度": [0.697, 0.774],
        "好瓜": ["是", "否"],
    }
