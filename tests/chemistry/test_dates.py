from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from limnolens.chemistry.cells import Cells
from limnolens.chemistry.dates import read_stamps, read_time

DAYS = st.dates(date(1970, 1, 1), date(2060, 12, 31))
CLEAR_FORMATS = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d %B %Y", "%d-%b-%y", "%a, %b %d, %Y"]


def stamps(*texts, order=None, months=None):
    return read_stamps(Cells.of(texts), order, months and Cells.of(months))


@given(DAYS, st.sampled_from(CLEAR_FORMATS))
def test_clear_spellings_read_back(day, spelling):
    assert stamps(day.strftime(spelling)).dates[0] == day.isoformat()


@given(
    st.lists(DAYS, min_size=1, max_size=4),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%y-%m-%d"]),
)
def test_day_and_month_are_right_or_held_back(days, spelling):
    read = stamps(*(day.strftime(spelling) for day in days))
    for row, day in enumerate(days):
        assert read.dates[row] == ("" if read.ambiguous[row] else day.isoformat())


@given(
    st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M:%S", "%d %b %Y, %I:%M:%S %p", "serial"]),
)
def test_dates_with_times_read_back(moment, spelling):
    moment = moment.replace(microsecond=0, second=1)
    serial = (moment - datetime(1899, 12, 30)).total_seconds() / 86400
    text = f"{serial:.8f}" if spelling == "serial" else moment.strftime(spelling)
    read = stamps(text, order="day-first")
    assert f"{read.dates[0]}T{read.times[0]}" == moment.isoformat()


@given(st.text(max_size=12) | st.text("0123456789-/.: TZ+", max_size=22))
def test_any_text_gives_a_real_date_or_none(text):
    found = stamps(text).dates[0]
    assert not found or date.fromisoformat(f"{found}-01-01"[:10]).year >= 1850


def test_other_cells_or_a_month_column_settle_the_order():
    assert stamps("03/04/2025").ambiguous.all()
    assert stamps("03/04/2025", "13/04/2025").dates[0] == "2025-04-03"
    assert stamps("03/04/2025", "04/13/2025").dates[0] == "2025-03-04"
    assert stamps("03/04/2025", months=["Mar"]).dates[0] == "2025-03-04"
    assert stamps("03/04/2025", "13/04/2025", "04/13/2025").ambiguous.tolist() == [1, 0, 0]


def test_a_stated_order_is_not_overruled():
    assert stamps("04/13/2025", order="day-first").unreadable.all()


@pytest.mark.parametrize("text", ["31/02/2025", "15:40:00", "soon", "2025-13-01"])
def test_what_is_no_date_is_unreadable(text):
    assert stamps(text).unreadable.all()


def test_clock_times():
    spellings = {"12:05 am": "00:05:00", "930": "09:30:00", "9h30": "09:30:00", "25:00": None}
    assert {text: read_time(text) for text in spellings} == spellings
