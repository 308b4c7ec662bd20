"""Penalised and stagewise Cox regression on many genes: the kernels of ridge, lasso, boosting and TGD."""
