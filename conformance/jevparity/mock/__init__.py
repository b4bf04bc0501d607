"""A mock Jev server. Its numbers are made up, and say nothing about any model.

`core.Mock` has all the behaviour and no I/O. `server` and `pytest_mount` put it on a socket.
`service` plays Jev, and `standalone` adds the scripts that users' own tests give it.
"""
