from tokenloupe.output.blocks import Table
from tokenloupe.output.terminal import print_table


def test_columns_line_up_by_their_width_in_a_terminal(capsys):
    print_table(Table(["Text", "n"], [["雨傘", 1], ["e\u0301", 2]], ["A note."]))
    assert capsys.readouterr().out == "Text  n\n----  -\n雨傘  1\ne\u0301     2\n\nA note.\n\n"
