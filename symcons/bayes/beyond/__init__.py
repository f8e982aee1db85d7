"""Beyond Schwartz: Doob, the counterexamples, Bernstein-von Mises, and nonparametric consistency and rates."""
