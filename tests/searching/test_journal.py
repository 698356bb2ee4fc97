import json
import subprocess
import sys

from wlc_verify.searching import journal

WRITER = """
import sys
with open(sys.argv[1], "rb") as source, open(sys.argv[2], "wb", buffering=0) as file:
    while piece := source.read(3):
        file.write(piece)
"""


def test_a_file_is_followed_while_its_lines_are_half_written(tmp_path):
    records = [{"number": number} for number in range(10_000)]
    journal.append(tmp_path / "whole", records)
    reader, seen = journal.Reader(), []
    with subprocess.Popen([sys.executable, "-c", WRITER, tmp_path / "whole", tmp_path / "growing"]) as writer:
        while writer.poll() is None:
            seen += reader.new_records(tmp_path / "growing")
    assert seen + reader.new_records(tmp_path / "growing") == records


def test_a_line_cut_off_by_a_kill_is_left_out(tmp_path):
    (tmp_path / "killed").write_text(json.dumps({"number": 1}) + '\n{"num')
    assert journal.Reader().new_records(tmp_path / "killed") == [{"number": 1}]
