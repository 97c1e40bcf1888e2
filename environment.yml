# conda env create -f environment.yml && conda activate lecturekit && lecturekit lab
name: lecturekit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - anywidget>=0.11,<1
  - beautifulsoup4>=4.13.1,<5
  - charset-normalizer>=3.3,<4
  - cloudpickle>=3,<4
  - ipykernel>=6.29,<8
  - ipywidgets>=8.1,<9
  - jinja2>=3.1,<4
  - joblib>=1.3
  - jupyterlab>=4.2,<5
  - latex2mathml>=3.77,<4
  - lazy-loader>=0.4,<1
  - markdown-it-py>=4,<5
  - matplotlib-base>=3.10,<4
  - mdit-py-plugins>=0.5,<1
  - nbclient>=0.10,<1
  - nbformat>=5.10,<6
  - numpy>=2.0,<3
  - openpyxl>=3.1,<4
  - pandas>=2.2.2,<4
  - pillow>=10
  - platformdirs>=4,<5
  - psutil>=5.9
  - scikit-learn>=1.6,<2
  - scipy>=1.13,<2
  - tornado>=6.4,<7
  - tqdm>=4.66,<5
  - voila>=0.5.8,<1
  - pip
  - pip:
      - -e .[test]
