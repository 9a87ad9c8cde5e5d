"""A device that computes on the CPU, but refuses what a GPU would: host tensors among its own, numpy and fp64."""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map_only

DEVICE = torch.device("meta")


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl


class PretendGpu(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        given = tree_leaves((args, kwargs))
        on_device = {isinstance(each, OnDevice) for each in given if isinstance(each, torch.Tensor)}
        if function is torch.Tensor.cpu:
            return args[0].as_subclass(torch.Tensor)
        if function is torch.Tensor.to and args[1] == DEVICE:
            result = args[0].to("cpu", *args[2:])
        elif True in on_device:
            assert False not in on_device and function is not torch.Tensor.numpy, function
            result = function(*args, **kwargs or {})
        else:
            return function(*args, **kwargs or {})
        assert all(each.dtype != torch.float64 for each in tree_leaves(result) if isinstance(each, torch.Tensor))
        return tree_map_only(torch.Tensor, lambda tensor: tensor.as_subclass(OnDevice), result)
