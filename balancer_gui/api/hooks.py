"""The mark for a plugin's hooks. Each kind of method has one hook, which returns the plugin's classes."""

import pluggy

GROUP = "balancer_gui"
hookimpl = pluggy.HookimplMarker(GROUP)
