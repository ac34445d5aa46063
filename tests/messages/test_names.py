from balancer_gui.messages import shortened_apart


def test_shortened_names_stay_apart():
    names = ["Left for a rival, by choice", "Left for a rival, by agreement", "Stayed"]
    assert shortened_apart(names, 16) == ["Left … by choice", "Left … agreement", "Stayed"]
    assert len(set(shortened_apart([f"{'a' * 20}{n}{'z' * 20}" for n in range(3)], 16))) == 3
