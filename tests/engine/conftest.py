import pytest


@pytest.fixture
def fitted(balancer, tmp_path):
    """Fits steps on a table's text, and returns a function that applies them to another's."""

    def fit(text, *flags):
        (tmp_path / "old.csv").write_text(text, "utf-8")
        balancer(
            "run",
            tmp_path / "old.csv",
            "-o",
            tmp_path / "o.csv",
            "--save-recipe",
            tmp_path / "r.json",
            *flags,
        )

        def apply(new, *more, status=0):
            (tmp_path / "new.csv").write_text(new, "utf-8")
            ran = balancer(
                "apply",
                tmp_path / "r.json",
                tmp_path / "new.csv",
                "-o",
                tmp_path / "a.csv",
                *more,
                status=status,
            )
            return None if status else (tmp_path / "a.csv").read_text("utf-8"), ran.err

        return apply

    return fit
