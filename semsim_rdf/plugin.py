def evaluate(ctx, part):
    raise NotImplementedError
