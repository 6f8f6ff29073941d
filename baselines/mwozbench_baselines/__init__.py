"""MinTL and Sequicity-T5 trainers. The whole package is private: use `train-baseline`, `predict` and `chat`."""

__all__: list[str] = []
