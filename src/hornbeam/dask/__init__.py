"""The same exact tree on a Dask DataFrame, and its answers for one. See docs/dask.md.

Workers import this package, so nothing at the top of its modules imports scikit-learn.
"""

from importlib.util import find_spec

from hornbeam.errors import HornbeamError

if not all(map(find_spec, ("dask", "distributed", "pyarrow"))):
    raise HornbeamError('A cluster needs Dask. Run: pip install "dask[dataframe,distributed]"')

from hornbeam.dask.fitting import fit
from hornbeam.dask.predicting import predict

__all__ = ["fit", "predict"]
