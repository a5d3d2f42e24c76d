"""The finder: photos that probably hold a class unboxed, learnt from patches."""
