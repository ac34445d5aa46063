"""Defines `hookimpl`, which marks the functions in which a plugin returns its method classes."""

import pluggy

GROUP = "balancer_gui"
hookimpl = pluggy.HookimplMarker(GROUP)
