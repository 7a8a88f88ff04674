def test_the_next_command_is_for_the_same_library(cli, tmp_path):
    (corpus := tmp_path / "a.csv").write_text("text,label\nWind turns turbines.,Energy\n")
    other = tmp_path / "my news"
    assert cli("import", corpus, "--library", other).stderr.endswith(f"Next: themecrawl train --library '{other}'\n")
    assert cli("import", corpus).stderr.endswith("Next: themecrawl train\n")


def test_no_summary_of_a_command_is_cut_off(cli):
    for group in ((), ("labels",), ("plugins",)):
        assert "..." not in cli(*group, "--help").stdout.partition("Commands:")[2]
