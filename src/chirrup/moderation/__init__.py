"""The engines that check what people write: rules, spam signals and classifiers."""
