"""The paper's Equations 6 to 9 and Appendix E, in plain NumPy."""
