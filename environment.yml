# The course for conda users. In this folder:
#     conda env create -f environment.yml && conda activate minidata && minidata start
name: minidata
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - numpy>=2.0
  - google-crc32c>=1.6
  - charset-normalizer>=3.4
  - cloudpickle>=3.0
  - fsspec>=2024.6
  - ipywidgets>=8.1
  - jinja2>=3.1
  - jupyterlab>=4.2,<5
  - jupytext>=1.16
  - matplotlib-base>=3.9
  - mistune>=3
  - nbgrader>=0.9.5,<0.10
  - pandas>=2.2
  - pillow>=10.4
  - psutil>=6.0
  - pygments>=2.17
  - tqdm>=4.66
  - hypothesis
  - nbval>=0.11
  - pytest>=8
  - pytest-xdist
  - pip
  - pip:
      - --editable .[test]
