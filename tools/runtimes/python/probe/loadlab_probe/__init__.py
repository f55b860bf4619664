"""Records a Python service from a thread of its own.

Everything is imported at the start, and functions that gevent patches are imported by name, before it can.
"""
