"""The course on Windows' Python, under Wine:  python -m tests.windows"""
