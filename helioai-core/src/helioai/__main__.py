"""`python -m helioai`."""

from helioai.launcher import main

main()
