def test_version(lanewise):
    assert lanewise("--version").stdout.startswith("lanewise 0.")


def test_no_subcommand_is_a_usage_error(lanewise):
    assert "Usage:" in lanewise(status=2).stderr


def test_unknown_subcommand_is_named(lanewise):
    assert "frobnicate" in lanewise("frobnicate", status=2).stderr
