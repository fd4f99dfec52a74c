"""One small table of payments, and the forms in which exports write it."""

import gzip

import numpy as np
import openpyxl
import pandas as pd

SWAPPED = str.maketrans(".,", ",.")


def payments(rows=40):
    rng = np.random.default_rng(0)
    minutes = np.sort(rng.integers(60 * 24 * 50, size=rows))
    return pd.DataFrame(
        {
            "Vendor": rng.choice(["007", "0120", "4410"], rows),
            "Date": pd.Timestamp("2025-03-01") + pd.to_timedelta(minutes, "min"),
            "Amount": rng.normal(1500, 1200, rows).round(2),
            "Weight": rng.integers(500, 3000, rows),
            "Site": rng.choice(["north", "Zürich"], rows),
            "Card": [str(4000_1234_5678_9012_345 + row) for row in range(rows)],
        }
    )


def text(frame, **options):
    return frame.to_csv(index=False, lineterminator="\n", **options)


def spelt(frame, **forms):
    return frame.assign(**{name: frame[name].map(form) for name, form in forms.items()})


def with_second_line(content, line):
    return content.replace("\n", f"\n{line}\n", 1)


def in_two_columns(frame):
    split = frame.assign(Date=frame.Date.dt.strftime("%d.%m.%Y"))
    split.insert(2, "Time", frame.Date.dt.strftime("%H:%M"))
    return split


def serial(moment):
    return (moment - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
    return book


def cells(frame):
    return [list(frame), *frame.astype(object).to_numpy().tolist()]


FORMS = {
    "title.csv": lambda f: "Payments, March\nCompany:,Acme\n\n" + text(f),
    "padded title.csv": lambda f: "Payments;;;;;\n;;;;;\n" + text(f, sep=";"),
    "units.csv": lambda f: with_second_line(text(f), ",,CHF,kg,,"),
    "no units.csv": lambda f: with_second_line(text(f), ",,-,-,,"),
    "stated separator.csv": lambda f: "sep=|\n" + text(f, sep="|"),
    "decimal commas.csv": lambda f: text(f, sep=";", decimal=","),
    "dots for thousands.csv": lambda f: text(
        spelt(f, Weight=lambda n: f"{n:,}".translate(SWAPPED)), sep=";", decimal=","
    ),
    "currency.csv": lambda f: text(spelt(f, Amount="CHF {:,.2f}".format)),
    "brackets.csv": lambda f: text(spelt(f, Amount=lambda n: f"(${-n})" if n < 0 else f"${n}")),
    "serials.csv": lambda f: text(spelt(f, Date=serial)),
    "day first.csv": lambda f: text(f, date_format="%d/%m/%Y %H:%M"),
    "date and time.csv": lambda f: text(in_two_columns(f)),
    "closing separators.csv": lambda f: text(f).replace("\n", ",\n"),
    "pages and notes.csv": lambda f: text(f[:9]) + ",,,,,\n" + text(f[9:]) + "\nEnd of report\n",
    "packed.csv.gz": lambda f: gzip.compress(text(f).encode()),
    "notes first.xlsx": lambda f: workbook(
        Notes=[["Read me"], ["Author", "Finance"]], Rows=[["Payments"], [], *cells(f)]
    ),
}


def saved(path, content):
    if isinstance(content, openpyxl.Workbook):
        content.save(path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
